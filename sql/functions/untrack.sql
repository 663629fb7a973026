-- untrack(relation) -> void
create or replace function rowcast.untrack(relation regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp set client_min_messages = warning as $$
begin
    execute format('drop trigger if exists "!rowcast" on %s', relation);
    delete from rowcast.trackings where table_name = relation::text;
end
$$;
