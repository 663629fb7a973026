-- is_own_type(type) -> boolean
-- Whether Rowcast itself records events of this type.
create or replace function rowcast.is_own_type(type text) returns boolean
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select type ~ '^((subscription|flow)\.(created|updated|deleted)|delivery\.failed|flow\.run_(started|paused|completed|failed))$'
$$;
