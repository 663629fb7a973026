-- name: subscribers
-- Deleted ones too, as their deliveries stay.
select id, store_id is null and kind = 'subscription' as all_stores from rowcast.subscribers
where (store_id = %(store_id)s or (store_id is null and (kind = 'function' or %(operator)s)))
  and (is_public or not %(public_only)s)
  and (%(subscription_id)s::text is null or (id = %(subscription_id)s and kind = 'subscription'))
  and (%(flow_id)s::text is null or (id = %(flow_id)s and kind <> 'subscription'));

-- name: newest_ids
-- Here and below, `across` lists the subscribers whose deliveries count whatever their store.
-- One index range for each subscriber and table; log_reading.sql says why `between`.
-- Pending deliveries have no index on (subscriber_id, id), which every delivery would pay for:
-- a short queue is sorted, and a long one is common enough to meet in the primary key.
select distinct page.id
from unnest(%(subscribers)s::text[]) wanted (id),
lateral (
    select count(*) = 5000 as is_long
    from (select from rowcast.pending_deliveries where %(pending)s and subscriber_id = wanted.id
          order by subscriber_id, next_attempt_at limit 5000) queued
) queue,
lateral (
    (select id
     from (select id, store_id from rowcast.pending_deliveries
           where %(pending)s and not queue.is_long and subscriber_id = wanted.id
           order by subscriber_id, next_attempt_at limit 5000) queued
     where (store_id = %(store_id)s or wanted.id = any (%(across)s)) and id < %(before)s order by id desc limit %(limit)s)
    union all
    (select id from rowcast.pending_deliveries
     where %(pending)s and queue.is_long and subscriber_id = wanted.id and id < %(before)s
       and (store_id = %(store_id)s or wanted.id = any (%(across)s))
     order by id desc limit %(limit)s)
    union all
    (select id from rowcast.finished_deliveries
     where %(delivered)s and status <> 'failed' and (store_id = %(store_id)s or wanted.id = any (%(across)s))
       and subscriber_id between wanted.id and wanted.id and id < %(before)s
     order by subscriber_id desc, id desc limit %(limit)s)
    union all
    (select id from rowcast.finished_deliveries
     where %(failed)s and status = 'failed' and (store_id = %(store_id)s or wanted.id = any (%(across)s))
       and subscriber_id between wanted.id and wanted.id and id < %(before)s
     order by subscriber_id desc, id desc limit %(limit)s)
    union all
    (select id from rowcast.finished_deliveries
     where %(unresolved)s and status = 'failed' and replaced_by is null and dismissed_at is null
       and (store_id = %(store_id)s or wanted.id = any (%(across)s))
       and subscriber_id between wanted.id and wanted.id and id < %(before)s
     order by subscriber_id desc, id desc limit %(limit)s)
) page
order by page.id desc limit %(limit)s;

-- name: newest_ids_of_event
with of_event as materialized (select * from rowcast.deliveries where event_id = %(event_id)s)
select id from of_event
where (store_id = %(store_id)s or subscription_id = any (%(across)s))
  and coalesce(subscription_id, flow_id) = any (%(subscribers)s) and id < %(before)s
  and case status when 'pending' then %(pending)s when 'delivered' then %(delivered)s
      else %(failed)s or (%(unresolved)s and replaced_by is null and dismissed_at is null) end
order by id desc limit %(limit)s;

-- name: by_ids
select d.id,
       case when s.kind = 'subscription' then s.id end as subscription_id,
       case when s.kind <> 'subscription' then s.id end as flow_id,
       case when s.kind = 'subscription' and s.store_id is null then d.store_id end as store_id,
       d.event_id, d.event_type, d.attempt, d.status,
       rowcast.format_time(d.next_attempt_at) as next_attempt_at,
       rowcast.format_time(d.last_attempt_at) as last_attempt_at,
       d.response_status, d.error, rowcast.format_time(d.created_at) as created_at,
       d.error_detail, d.duration_ms, d.response_body, d.replaced_by, d.merged_into, d.earlier_attempts, d.progress::text,
       rowcast.format_time(d.dismissed_at) as dismissed_at, e.resource, e.resource_id, e.is_test as test,
       case when s.kind = 'flow' and d.progress ? 'actions' then s.actions::text end as flow_actions
from (
    select id, subscriber_id, store_id, event_id, event_type, attempt, 'pending' as status, next_attempt_at,
           last_attempt_at, response_status, error, error_detail, duration_ms, response_body, earlier_attempts,
           progress, created_at, null as replaced_by, merged_into, null as dismissed_at
    from rowcast.pending_deliveries
    union all
    select id, subscriber_id, store_id, event_id, event_type, attempt, status, null,
           last_attempt_at, response_status, error, error_detail, duration_ms, response_body, earlier_attempts,
           progress, created_at, replaced_by, merged_into, dismissed_at
    from rowcast.finished_deliveries
) d
join rowcast.subscribers s on s.id = d.subscriber_id
left join lateral (
    select resource, resource_id, false as is_test from rowcast.event_log
    where %(names_resources)s and not s.is_public and id = d.event_id
    union all
    select split_part(type, '.', 1), resource_id, is_test from rowcast.public_events
    where %(names_resources)s and s.is_public and id = d.event_id
    offset 0
) e on true
where d.id = any (%(ids)s) and (s.is_public or not %(public_only)s)
  and case when s.kind = 'subscription' and s.store_id is null then %(operator)s else d.store_id = %(store_id)s end
order by d.id desc;

-- name: earlier_diffs
select rowcast.earlier_diffs(coalesce(
    (select merged_event_ids from rowcast.pending_deliveries where id = %(id)s),
    (select merged_event_ids from rowcast.finished_deliveries where id = %(id)s)));

-- name: undeleted
select array(select id from rowcast.subscribers where id = any (%(ids)s) and deleted_at is null);

-- name: dead_letters_by_event
select dead.event_id, dead.id
from unnest(%(subscribers)s::text[]) wanted (id),
lateral (
    select event_id, id from rowcast.finished_deliveries
    where subscriber_id = wanted.id and status = 'failed' and replaced_by is null and dismissed_at is null
      and (store_id = %(store_id)s or wanted.id = any (%(across)s))
      and id < %(before)s and (%(event_id)s::text is null or event_id = %(event_id)s)
      and (event_id, id) > (%(after_event_id)s, %(after_id)s)
    offset 0
) dead
order by dead.event_id, dead.id limit %(limit)s;

-- name: ordered_resources
-- What makes the ordering key, for those of the dead letters whose subscriber is ordered.
select d.id, e.store_id, e.resource, e.resource_id
from unnest(%(ids)s::text[]) wanted (id),
lateral (select id, subscriber_id, event_id from rowcast.finished_deliveries where id = wanted.id offset 0) d,
lateral (
    select store_id, resource, resource_id
    from (select id, store_id, resource, resource_id from rowcast.event_log
          union all
          select id, store_id, source_resource, source_resource_id from rowcast.public_events) either_log
    where id = d.event_id and (select ordered from rowcast.subscribers where id = d.subscriber_id) offset 0
) e;

-- name: retry
select rowcast.retry_deliveries(%(ids)s::text[], %(keys)s::text[]);

-- name: dismiss
-- Deliveries that were merged are dismissed together, as they are retried together.
with named as (
    select unnest(array[id, merged_into]) as id from rowcast.finished_deliveries where id = any (%(ids)s)
), together as (
    select unnest(id || merged_ids) as id from rowcast.finished_deliveries where id = any (array(select id from named))
)
update rowcast.finished_deliveries set dismissed_at = now()
where id = any (array(select id from together)) and status = 'failed' and replaced_by is null and dismissed_at is null;
