-- wake_subscribers(ids) -> void
-- Tells every worker, at commit, that these subscribers have due deliveries. Workers also look for them once a second.
create or replace function rowcast.wake_subscribers(ids text[]) returns void
language sql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
    select pg_notify('rowcast_due', json_build_array(id, coalesce(target_kind, kind), store_id)::text)
    from rowcast.subscribers where id = any (ids) and enabled
$$;
