-- start_notes(tracking_id) -> void
-- Adds the note with an empty name, which vouches that none of the tracking's notes has been lost. In place of a
-- table's OID it holds its own transaction id, which no longer matches if the notes are restored from a dump.
create or replace function rowcast.start_notes(tracking_id integer) returns void
language sql set search_path = pg_catalog, pg_temp as $$
    delete from rowcast.later_secrets s
    where s.tracking_id = start_notes.tracking_id and s.column_name = '' and s.table_oid::text <> s.xmin::text;
    insert into rowcast.later_secrets (tracking_id, column_name, table_oid, column_number)
    select start_notes.tracking_id, '', 0, 0
    where not exists (select from rowcast.later_secrets s where s.tracking_id = start_notes.tracking_id and s.column_name = '');
    update rowcast.later_secrets s set table_oid = s.xmin::text::oid
    where s.tracking_id = start_notes.tracking_id and s.column_name = '' and s.table_oid = 0;
$$;
