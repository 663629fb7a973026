-- prepare_marks(tracking, relation) -> text[]
-- Makes the domain for a tracking's marks, and returns the statements that put them on the table.
-- Each mark casts to the domain, so Rowcast's owner can remove marks that it doesn't own by dropping the domain.
-- Marks are made in schema rowcast. In the table's schema they would stay behind if the table were moved, and then
-- block DROP SCHEMA. They gather no statistics.
create or replace function rowcast.prepare_marks(tracking rowcast.trackings, relation regclass) returns text[]
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    statements constant text[] := array(
        select format(
            'create statistics rowcast.%1$I on ((%2$I is null)::rowcast.mark_%3$s) from %4$s; '
            'alter statistics rowcast.%1$I set statistics 0',
            rowcast.mark_name(tracking.id, a.attname), a.attname, tracking.id, relation)
        from pg_attribute a
        where a.attrelid = relation and a.attname = any (rowcast.marked_columns(tracking)) and a.attgenerated <> 'v');
begin
    if statements <> '{}' then
        execute format('create domain rowcast.mark_%1$s as boolean; grant usage on domain rowcast.mark_%1$s to public',
                       tracking.id);
    end if;
    return statements;
end
$$;
