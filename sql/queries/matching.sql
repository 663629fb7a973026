-- name: prepare_session
-- The timeout frees the match lock if this process freezes.
set idle_in_transaction_session_timeout = '10s';
set enable_seqscan = off;
set enable_bitmapscan = off;
set plan_cache_mode = force_generic_plan;
listen rowcast_backlog;

-- name: lock_log
-- The timeout frees the lock if this process freezes.
set local idle_in_transaction_session_timeout = '10s';
lock table rowcast.match_lock in exclusive mode;

-- name: begin_batch
begin;
lock table rowcast.match_lock in exclusive mode;

-- name: head
select c.snapshot, c.changes, last_id, clock_timestamp()
from rowcast.log_head, rowcast.changes_since(%(since)s::pg_snapshot) c

-- name: mend_unreadable_events
select rowcast.mend_unreadable_events(%(positions)s::bigint[])

-- name: read_inbox
-- After the position and the fault flag come the columns of rowcast.event_rows, as far as the inbox has them.
select position, fault, '', type, resource, resource_id,
       to_char(occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), actor, data, changed, previous,
       table_name, transaction_id::text, truncated, store_id, actor_name, number, display_name, bus_topic, null,
       coalesce(depth, 0), null, context
from rowcast.inbox where position = any (%(positions)s::bigint[])

-- name: live_routes
select id, store_id, kind, topics, filter, bus_topic, record_topics, ordered, revision, unchecked_url,
       start_snapshot, start_transaction_id, end_snapshot, end_transaction_id, batch, coalesce_ms, is_public,
       key_columns
from rowcast.routes
where (store_id = any (%(store_ids)s) or store_id is null) and is_on and missed_after is null

-- name: live_aliases
select type, topic, rowcast.as_unicode(filter::text)::jsonb as filter,
       case when not (select rowcast.is_restored()) then start_snapshot::text end as start_snapshot,
       start_transaction_id::text
from rowcast.aliases where disabled_reason is null

-- name: create_stores
select rowcast.create_store_without_waiting(wanted) from unnest(%(store_ids)s::text[]) wanted
where not exists (select from rowcast.stores where id = wanted)

-- name: append_to_log
select rowcast.append_to_log(%(positions)s::bigint[], string_to_array(%(event_ids_by_position)s, ','), %(aliases)s::json),
       rowcast.advance_log(%(tallies)s::json, %(last_id)s, %(matched_until)s::timestamptz, %(lagging_stores)s::text[])

-- name: add_deliveries
insert into rowcast.pending_deliveries (
    id, subscriber_id, store_id, event_id, event_type, ordering_key, claimed_by, can_merge, next_attempt_at)
select d.id, d.subscriber_id, d.store_id, d.event_id, d.event_type, d.ordering_key, d.claimed_by::bigint,
       d.merge_wait_ms is not null, statement_timestamp() + coalesce(d.merge_wait_ms::integer, 0) * interval '1 ms'
from rows from (
    string_to_table(%(ids)s, ','), string_to_table(%(subscriber_ids)s, ','),
    json_array_elements_text(%(store_ids)s::json), string_to_table(%(event_ids)s, ','),
    json_array_elements_text(%(event_types)s::json), string_to_table(%(ordering_keys)s, ',', ''),
    string_to_table(%(claimed_by)s, ',', ''), string_to_table(%(merge_waits)s, ',', '')
) d (id, subscriber_id, store_id, event_id, event_type, ordering_key, claimed_by, merge_wait_ms)

-- name: reject_subscriber
select rowcast.reject_subscriber(%(id)s, %(revision)s, %(reason)s, %(missed_after)s)

-- name: reject_alias
update rowcast.aliases set disabled_reason = %(reason)s
where type = (select type from rowcast.aliases
              where type = %(type)s and topic = %(topic)s
                and coalesce(rowcast.as_unicode(filter::text)::jsonb, 'null') = %(filter)s for update skip locked)
