-- can_identify_columns(tracking, rules, relation, names) -> boolean
-- Whether every hidden column can be found in this table, under whatever name it has now. If not, a column with an
-- unfamiliar name may be a hidden one that was renamed. `names` is what column_names gives.
create or replace function rowcast.can_identify_columns(
    tracking rowcast.trackings, rules rowcast.column_rules, relation regclass, names text[]
) returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    is_numbered constant boolean := coalesce(rules.table_oid = relation, false);
    marked text[];
begin
    if rules.visible is null or relation is distinct from rowcast.tracked_relation(tracking.id) then
        return false;
    end if;
    -- A snapshot that is older than the rules sees neither their marks nor their notes. The numbers are enough then.
    if is_numbered and current_setting('transaction_isolation') <> 'read committed' and not exists (
        select from pg_proc
        where oid = to_regproc('rowcast.column_rules_' || tracking.id) and prosrc = rowcast.column_rules_source(rules)
    ) then
        return true;
    end if;

    -- Each mark must be there, unless its column was dropped, or is virtual and so never had one.
    marked := rowcast.marked_columns(tracking);
    if exists (
        select from unnest(marked, rowcast.follow_marks(tracking.id, relation, names, marked)) c (tracked, present),
                    array_position(rules.names_by_number, tracked) number
        where present is null and tracked <> all (rules.dropped)
          and not (is_numbered and number is not null and names[number] is null)
          and not exists (select from pg_attribute where attrelid = relation and attname = tracked and attgenerated = 'v')
    ) then
        return false;
    end if;

    -- Columns that were hidden after `track` have no marks, only notes. A restore makes the numbers in those
    -- meaningless, so each such column must then turn up under a name that was noted for it. Notes that were restored
    -- without the table may be older than its columns.
    return exists (
            select from rowcast.later_secrets s
            where s.tracking_id = tracking.id and s.column_name = '' and (s.table_oid::text = s.xmin::text or not is_numbered))
        and (is_numbered or not rowcast.lacks_noted_column(tracking.id, rules, relation, names));
end
$$;
