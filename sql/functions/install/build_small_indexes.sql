-- build_small_indexes() -> void
-- Builds those missing background_indexes whose tables are so small that it takes only milliseconds.
create or replace function rowcast.build_small_indexes() returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    wanted record;
begin
    for wanted in
        select * from rowcast.background_indexes
        where to_regclass('rowcast.' || name) is null and pg_relation_size('rowcast.' || table_name) <= 1024 * 1024
    loop
        execute format('create index %I on rowcast.%I %s', wanted.name, wanted.table_name, wanted.definition);
    end loop;
end
$$;
