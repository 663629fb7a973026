-- locate_columns(tracking_id, rules, relation, names, tracked_names) -> text[]
-- The present name of each of `tracked_names`, or null where the column can't be identified. It goes by the column's
-- mark, and failing that by its number, if this is the table that was numbered. `names` is what column_names gives.
create or replace function rowcast.locate_columns(
    tracking_id integer, rules rowcast.column_rules, relation regclass, names text[], tracked_names text[]
) returns text[]
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    present text[] := coalesce(rowcast.follow_marks(tracking_id, relation, names, tracked_names), '{}');
begin
    if rules.table_oid = relation then
        for n in 1 .. cardinality(present) loop
            present[n] := coalesce(present[n], names[array_position(rules.names_by_number, tracked_names[n])]);
        end loop;
    end if;
    return present;
end
$$;
