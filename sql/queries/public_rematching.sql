-- The queries of rematching.sql that read the log, for a public subscription.

-- name: seen_types
select store_id, type from rowcast.public_event_types
where (store_id = %(store_id)s or %(store_id)s::text is null) and last_event_id > %(after_id)s

-- name: next_event_ids
select e.id from unnest(%(store_ids)s::text[], %(types)s::text[]) wanted (store_id, type),
lateral (
    select store_id, type, id from rowcast.public_events
    where (store_id, type, id) > (wanted.store_id, wanted.type, %(after_id)s) and not is_test
    order by store_id, type, id limit %(limit)s
) e
where (e.store_id, e.type) = (wanted.store_id, wanted.type) and e.id < %(before_id)s
order by e.id limit %(limit)s

-- name: candidates
select rowcast.public_event_json(found.event), e.transaction_id::text, e.source_resource, e.source_resource_id
from unnest(%(ids)s::text[]) with ordinality wanted (id, place),
lateral (select p from rowcast.public_events p where id = wanted.id offset 0) found (event), lateral (select (event).*) e
where (%(snapshot)s::pg_snapshot is null or e.id <= %(log_through)s
       or pg_visible_in_snapshot(e.transaction_id, %(snapshot)s::pg_snapshot))
  and e.occurred_at >= coalesce(%(occurred_from)s::timestamptz, '-infinity')
  and e.occurred_at < coalesce(%(occurred_before)s::timestamptz, 'infinity')
  and (%(skip)s::text[] = '{}' or not exists (
      select from (select subscriber_id, 'pending' as status from rowcast.pending_deliveries where event_id = e.id
                   union all
                   select subscriber_id, status from rowcast.finished_deliveries where event_id = e.id offset 0) d
      where d.subscriber_id = %(subscriber_id)s and d.status = any (%(skip)s::text[])))
order by wanted.place
