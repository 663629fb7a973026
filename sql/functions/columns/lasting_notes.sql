-- lasting_notes(tracking_id) -> later_secrets[]
-- The notes to copy into a tracking's rules: those of the columns that were hidden after `track` for their names.
create or replace function rowcast.lasting_notes(tracking_id integer) returns rowcast.later_secrets[]
language sql stable set search_path = pg_catalog, pg_temp as $$
    select array_agg(distinct s order by s) from rowcast.later_secrets s
    where s.tracking_id = lasting_notes.tracking_id and s.column_name <> '' and s.reason in ('derived', 'secret_name')
$$;
