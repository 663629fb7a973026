-- changes_since(since) -> (snapshot, changes)
-- The rows of the change feed that the snapshot `since` didn't see, and the snapshot to pass the next time.
--   changes  [[kind, store id, subscriber id]]
create or replace function rowcast.changes_since(since pg_snapshot, out snapshot text, out changes text)
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    select pg_current_snapshot()::text, coalesce(json_agg(json_build_array(kind, store_id, subscriber_id)), '[]')::text
    into snapshot, changes
    from (select kind, store_id, subscriber_id from rowcast.change_feed where transaction_id >= pg_snapshot_xmax(since)
          union all
          select kind, store_id, subscriber_id from rowcast.change_feed
          where transaction_id = any (array(select pg_snapshot_xip(since)))) unseen;
end
$$;
