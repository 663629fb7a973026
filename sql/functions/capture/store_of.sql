-- store_of(fields, store_column) -> text
-- The store that a row's events belong to. It has no SET clause, so that callers inline it.
create or replace function rowcast.store_of(fields jsonb, store_column text) returns text
language sql stable as $$
    select rowcast.usable_store(case when store_column is null then rowcast.current_store() else fields ->> store_column end)
$$;
