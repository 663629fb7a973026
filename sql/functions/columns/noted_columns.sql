-- noted_columns(tracking_id, rules, relation, names, is_numbered, is_sure) -> jsonb
-- The columns that a tracking's notes hide, as {name: {treatment: reason}}. A note applies to the column of
-- that name in any table, and to the column of that number in the table on which it was made.
create or replace function rowcast.noted_columns(
    tracking_id integer, rules rowcast.column_rules, relation regclass, names text[], is_numbered boolean, is_sure boolean
) returns jsonb
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return (
        select jsonb_object_agg(name, reasons) from (
            -- The aggregate keeps the last reason. `derived` sorts last, as it keeps the column hidden after `track`.
            select name, jsonb_object_agg(s.treatment, replace(s.reason, 'unlisted', 'doubt') order by s.reason = 'derived') as reasons
            from rowcast.notes_of(noted_columns.tracking_id, rules) s,
                 unnest(array[s.column_name, case when s.table_oid = relation then names[s.column_number] end]) name
            where name <> '' and case
                when s.reason in ('derived', 'secret_name') then true
                -- The other notes only stand in for marks and numbers, on a table that has neither.
                else s.reason <> 'virtual' and not is_numbered and not is_sure end
            group by name) noted);
end
$$;
