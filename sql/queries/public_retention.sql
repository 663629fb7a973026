-- The queries of retention.sql that remove events, for the public log. No projection reads it.

-- name: stores_with_old_events
select distinct s.id
from rowcast.stores s
join rowcast.public_event_types t on t.store_id = s.id
cross join lateral (
    select e.store_id, e.id from rowcast.public_events e
    where (e.store_id, e.type, e.id) > (t.store_id, t.type, coalesce(s.public_expired_through, '0')) and not e.is_test
    order by e.store_id, e.type, e.id limit 1) oldest
where oldest.store_id = s.id and oldest.id < %(before)s

-- name: lock_store
select coalesce(public_expired_through, '0') from rowcast.stores where id = %(store_id)s for no key update

-- name: next_expired_events
with oldest as materialized (
    select e.id
    from rowcast.public_event_types t
    cross join lateral (
        select e.store_id, e.type, e.id from rowcast.public_events e
        where (e.store_id, e.type, e.id) > (t.store_id, t.type, %(after)s) and not e.is_test
        order by e.store_id, e.type, e.id limit %(step)s) e
    where t.store_id = %(store_id)s and (e.store_id, e.type) = (t.store_id, t.type) and e.id < %(before)s
    order by e.id limit %(step)s
), needs as materialized (
    select o.id, array(select d.id from rowcast.pending_deliveries d where d.event_id = o.id) as deliveries from oldest o
), first_held as (
    select min(id) as id from needs where id >= %(held_from)s and deliveries <> '{}'
)
select n.id, n.deliveries, '{}'::text[] as projections
from needs n, first_held h
where h.id is null or n.id < h.id
order by n.id

-- name: delete_events
with deliveries as (
    delete from rowcast.finished_deliveries where event_id = any(%(ids)s)
), events as (
    delete from rowcast.public_events where id = any(%(ids)s)
)
update rowcast.stores set public_expired_through = %(last_id)s where id = %(store_id)s
