-- awaits_lookups(replay) -> boolean
-- Whether a replay covers public events that are still in the lookup queue, and so must wait for them.
create or replace function rowcast.awaits_lookups(replay rowcast.replays) returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp set enable_seqscan = off set enable_bitmapscan = off
set jit = off as $$
declare
    subscriber record;
begin
    select s.is_public, s.store_id into subscriber from rowcast.subscribers s where s.id = replay.subscriber_id;
    if subscriber.is_public is not true then
        return false;
    end if;
    return exists (
        select from rowcast.lookup_states state, lateral (
            select from rowcast.lookup_queue q
            where q.store_id = state.store_id and pg_visible_in_snapshot(q.transaction_id, replay.snapshot) limit 1) covered
        where state.due_at is not null and coalesce(state.store_id = subscriber.store_id, true));
end
$$;
