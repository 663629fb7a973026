-- is_restored() -> boolean
-- True in a copy of the database that nobody has adopted, where nothing may be sent.
-- A restore that has yet to load rowcast.home counts too.
create or replace function rowcast.is_restored() returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return not exists (
        select from rowcast.home h
        join pg_database d on d.oid = h.database_oid
        where d.datname = current_database() and h.table_oid = h.tableoid and h.row_xmin = h.xmin);
end
$$;
