-- listens_for(store_id, type) -> boolean
-- Whether anything in the store names this exact type. Paused subscribers count, as they may catch up.
create or replace function rowcast.listens_for(store_id text, type text) returns boolean
language sql stable set search_path = pg_catalog, pg_temp as $$
    select exists (
        select from rowcast.subscribers s
        where (s.store_id = $1 or s.store_id is null) and s.deleted_at is null and not s.is_public
          and $2 = any (s.topics)
    ) or exists (
        select from rowcast.projections p where (p.store_id = $1 or p.store_id is null) and $2 = any (p.topics)
    )
$$;
