-- share_slots(dispatcher_id, requests) -> text
-- Divides each subscriber's max_concurrency among the dispatchers that ask for it. Slots that another dispatcher
-- may be using are never given out, and each leaves the others an even share if they want that many.
-- A subscriber for which `is_exclusive` holds is served by one dispatcher at a time.
--   requests  a JSON list of rowcast.core.delivery.slots.SlotRequest
--   result    a JSON list of rowcast.core.delivery.slots.SlotGrant
create or replace function rowcast.share_slots(dispatcher_id bigint, requests json) returns text
language plpgsql set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_hashjoin = off set enable_mergejoin = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    me constant text := dispatcher_id;
    rivals text[];
    restored constant boolean := rowcast.is_restored();
    grants text;
begin
    perform from rowcast.subscriber_states
    where subscriber_id = any (array(select r ->> 0 from json_array_elements(requests) r))
    order by subscriber_id for no key update;
    -- Read after the locks, or a dispatcher that has only just taken slots would pass for a dead one.
    rivals := array(select id::text from rowcast.dispatchers where id <> dispatcher_id);

    with asked as (
        select r ->> 0 as id, (r ->> 1)::integer as wanted, (r ->> 2)::integer as in_use, (r ->> 3)::boolean as load
        from jsonb_array_elements(requests::jsonb) r
    ), weighed as (
        select asked.id, asked.in_use, asked.load, state, others.entries, s.store_id,
               rowcast.is_exclusive(s, state, false) as is_exclusive_for_all,
               case when s.enabled and not restored and not (is_exclusive and others.count > 0)
                    then least(asked.wanted, s.max_concurrency) else 0 end as wanted,
               s.max_concurrency - others.reserved as available,
               s.max_concurrency / (others.count + 1) as even_share
        from asked
        join rowcast.subscribers s on s.id = asked.id
        join rowcast.subscriber_states state on state.subscriber_id = asked.id,
        lateral (select rowcast.is_exclusive(s, state, not state.slots ? me) as is_exclusive) mode,
        lateral (
            select count(*) as count, coalesce(jsonb_object_agg(key, value), '{}') as entries,
                   coalesce(sum(greatest((value ->> 0)::integer, least((value ->> 1)::integer, share))), 0) as reserved
            from (select key, value, s.max_concurrency / (count(*) over () + 1) as share
                  from jsonb_each(state.slots) where state.slots <> '{}' and key = any (rivals)) entry) others
    ), decided as (
        select *, greatest(least(wanted, available), 0) as granted from weighed
    ), saved as (
        update rowcast.subscriber_states state set slots = new.slots
        from decided d, lateral (
            select d.entries || case when d.wanted > 0 or d.in_use > 0
                then jsonb_build_object(me, array[greatest(d.granted, d.in_use), d.wanted]) else '{}' end as slots) new
        where state.subscriber_id = d.id and new.slots <> (d.state).slots
    ), complained as (
        -- This makes those who hold more than their share ask again.
        insert into rowcast.change_feed (kind, store_id, subscriber_id)
        select 'sending', store_id, id from decided
        where granted < least(wanted, even_share) and wanted > coalesce(((state).slots -> me ->> 1)::integer, 0)
    )
    select coalesce(json_agg(json_build_array(
        id, granted, greatest(granted, in_use), is_exclusive_for_all, (state).reset_count,
        case when load then rowcast.as_unicode(rowcast.subscriber_json(id)) end,
        case when (state).failure_count > 0 or greatest((state).resume_at, (state).next_start_at) > now() then
            json_build_object(
                'failure_count', (state).failure_count, 'outage_events', (state).outage_events,
                'probe_count', (state).probe_count, 'held_reason', (state).held_reason,
                'failing_for', extract(epoch from now() - (state).failing_since),
                'resume_in', extract(epoch from greatest((state).resume_at, now()) - now()),
                'next_start_in', extract(epoch from greatest((state).next_start_at, now()) - now()))
        end)), '[]')
    into grants from decided;
    return grants;
end
$$;
