-- has_due_lookups() -> boolean
-- Whether any store's lookup queue is waiting for a worker.
create or replace function rowcast.has_due_lookups() returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    return exists (select from rowcast.due_lookups());
end
$$;
