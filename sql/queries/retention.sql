-- Every query named sweep_* is repeated until it deletes fewer than `step` rows. It may use the parameters
-- `step`, `events_before` (null while events are kept forever) and `deliveries_before`.
--
-- The log is read by comparing whole rows, which only event_log_by_type can serve. Given equalities, the
-- planner may walk the primary key instead, through every other store's events. An index scan doesn't stop
-- at such a comparison, so LIMIT ends it and the upper bound is applied afterwards.

-- name: stores_with_old_events
select distinct s.id
from rowcast.stores s
join rowcast.event_types t on t.store_id = s.id
cross join lateral (
    select e.store_id, e.id from rowcast.event_log e
    where (e.store_id, e.type, e.id) > (t.store_id, t.type, coalesce(s.expired_through, '0'))
    order by e.store_id, e.type, e.id limit 1) oldest
where oldest.store_id = s.id and oldest.id < %(before)s

-- name: lock_store
select coalesce(expired_through, '0') from rowcast.stores where id = %(store_id)s for no key update

-- name: next_expired_events
-- A store's log is only ever cut from its start, so a step ends before the first event that is held.
-- Reading by store keeps one tenant's backlog from holding the events of the others.
with oldest as materialized (
    select e.id, t.type
    from rowcast.event_types t
    cross join lateral (
        select e.store_id, e.type, e.id from rowcast.event_log e
        where (e.store_id, e.type, e.id) > (t.store_id, t.type, %(after)s)
        order by e.store_id, e.type, e.id limit %(step)s) e
    where t.store_id = %(store_id)s and (e.store_id, e.type) = (t.store_id, t.type) and e.id < %(before)s
    order by e.id limit %(step)s
), needs as materialized (
    select o.id,
           array(select d.id from rowcast.pending_deliveries d where d.event_id = o.id) as deliveries,
           -- LIKE accepts all that a topic does and a little more, which errs towards holding.
           array(select p.name from rowcast.projections p
                 where p.checkpoint < o.id and coalesce(p.store_id = %(store_id)s, true)
                   and exists (select from unnest(p.topics) topic where o.type like replace(topic, '*', '%%'))
           ) as projections
    from oldest o
), first_held as (
    select min(id) as id from needs
    where id >= %(held_from)s and (deliveries <> '{}' or projections <> '{}')
)
select n.id, n.deliveries, n.projections
from needs n, first_held h
where h.id is null or n.id < h.id
order by n.id

-- name: delete_events
with deliveries as (
    delete from rowcast.finished_deliveries where event_id = any(%(ids)s)
), events as (
    delete from rowcast.event_log where id = any(%(ids)s)
)
update rowcast.stores set expired_through = %(last_id)s where id = %(store_id)s

-- name: fail_deliveries
select rowcast.abandon_deliveries(%(ids)s::text[], 'missing')

-- name: stop_projections
update rowcast.projections
set stopped_reason = 'Retention removed events that it had not read. Rebuild it with --partial.',
    updated_at = now()
where name = any(%(names)s)

-- name: expire_deliveries
-- Gives the last id that it looked at. An old delivery that finished lately is passed over.
with oldest as materialized (
    select id, finished_at from rowcast.finished_deliveries
    where id > %(after)s and id < %(before)s
    order by id limit %(step)s
), deleted as (
    delete from rowcast.finished_deliveries
    where id = any(array(select id from oldest where finished_at < %(finished_before)s))
    returning subscriber_id, event_id
), noted as (
    insert into rowcast.expired_deliveries as x (subscriber_id, through_event_id)
    select d.subscriber_id, max(d.event_id)
    from deleted d join rowcast.subscribers s on s.id = d.subscriber_id
    group by d.subscriber_id order by d.subscriber_id
    on conflict (subscriber_id) do update
    set through_event_id = greatest(x.through_event_id, excluded.through_event_id)
)
select max(id) from oldest

-- name: now
select now()

-- name: sweep_event_activity
delete from rowcast.event_activity
where ctid = any(array(
    select a.ctid from rowcast.stores s
    cross join lateral (
        select ctid from rowcast.event_activity
        where store_id = s.id and minute < coalesce(%(events_before)s::timestamptz, %(deliveries_before)s)
        order by minute limit %(step)s) a
    limit %(step)s))

-- name: sweep_delivery_activity
delete from rowcast.delivery_activity
where ctid = any(array(
    select a.ctid from rowcast.stores s
    cross join lateral (
        select ctid from rowcast.delivery_activity
        where store_id = s.id and minute < %(deliveries_before)s
        order by minute limit %(step)s) a
    limit %(step)s))

-- name: sweep_deleted_subscribers
-- The hour lets a match or an attempt that began before the deletion end first.
delete from rowcast.subscribers
where id = any(array(
    select s.id from rowcast.subscribers s
    where s.deleted_at < now() - interval '1 hour'
      and (select true from rowcast.pending_deliveries d where d.subscriber_id = s.id limit 1) is null
      and (select true from rowcast.finished_deliveries d where d.subscriber_id = s.id limit 1) is null
    limit %(step)s))

-- name: sweep_test_events
-- A public subscription's test event is kept only for its delivery.
delete from rowcast.public_events
where id = any(array(
    select e.id from rowcast.public_events e
    where e.is_test
      and (select true from rowcast.pending_deliveries d where d.event_id = e.id limit 1) is null
      and (select true from rowcast.finished_deliveries d where d.event_id = e.id limit 1) is null
    order by e.id limit %(step)s))

-- name: sweep_replays
delete from rowcast.replays
where id = any(array(
    select id from rowcast.replays where finished_at < now() - interval '7 days' order by id limit %(step)s))

-- name: sweep_bus_keys
delete from rowcast.bus_keys
where ctid = any(array(
    select ctid from rowcast.bus_keys where held_during << tstzrange(now(), null) limit %(step)s))

-- name: sweep_chains
delete from rowcast.chains
where ctid = any(array(
    select ctid from rowcast.chains where created_at < coalesce(%(events_before)s::timestamptz, %(deliveries_before)s)
    order by created_at limit %(step)s))

-- name: sweep_chain_transactions
delete from rowcast.chain_transactions
where ctid = any(array(
    select ctid from rowcast.chain_transactions
    where created_at < coalesce(%(events_before)s::timestamptz, %(deliveries_before)s)
    order by created_at limit %(step)s))

-- name: sweep_idempotency_keys
delete from rowcast.idempotency_keys
where key_hash = any(array(
    select key_hash from rowcast.idempotency_keys where expires_at <= now()
    order by expires_at limit %(step)s for update skip locked))
