-- name: begin_batch
-- The lock comes before the snapshot, so the batch sees all that the one before it did.
-- The timeout frees the lock if this process freezes.
set transaction isolation level repeatable read;
set local idle_in_transaction_session_timeout = '10s';
set local enable_sort = off;
set local jit = off;
lock table rowcast.match_lock in exclusive mode;

-- name: lock_log
set local idle_in_transaction_session_timeout = '10s';
lock table rowcast.match_lock in exclusive mode;

-- name: collect_routing_changes
with changes as (
    delete from rowcast.routing_changes returning store_id
), bumped as (
    update rowcast.log_head set routing_version = routing_version + 1 where exists (select from changes)
)
select last_id, routing_version, array(select store_id from changes group by store_id) as changed_stores,
       clock_timestamp() as now
from rowcast.log_head

-- name: mend_unreadable_events
select rowcast.mend_unreadable_events(%(limit)s)

-- name: read_inbox
-- After the position and the fault flag come the fields of rowcast.core.events.event.LoggedEvent, as far as routing reads them.
select position, fault, '', type, resource, resource_id, '', actor, data, changed, previous, table_name,
       transaction_id::text, truncated, store_id, null, null, null, bus_topic
from rowcast.inbox order by position limit %(limit)s

-- name: live_routes
-- Another cluster's transaction ids mean nothing here, so a restored copy ignores its snapshots.
select id, store_id, topics, filter, bus_topic, record_topics, ordered, revision,
       case when from_sql then url end as unchecked_url,
       case when not (select rowcast.is_restored()) then start_snapshot::text end as start_snapshot,
       start_transaction_id::text
from rowcast.subscribers
where (store_id = any (%(store_ids)s) or store_id is null) and enabled and missed_after is null

-- name: live_aliases
select type, topic, filter,
       case when not (select rowcast.is_restored()) then start_snapshot::text end as start_snapshot,
       start_transaction_id::text
from rowcast.aliases where disabled_reason is null

-- name: create_stores
select rowcast.create_store_without_waiting(wanted) from unnest(%(store_ids)s::text[]) wanted
where not exists (select from rowcast.stores where id = wanted)

-- name: append_to_log
select rowcast.append_to_log(
    string_to_array(%(positions)s, ',')::bigint[], string_to_array(%(ids)s, ','), %(aliases)s::json,
    %(tallies)s::json, %(last_id)s)

-- name: add_deliveries
insert into rowcast.pending_deliveries (id, subscriber_id, store_id, event_id, event_type, ordering_key, next_attempt_at)
select d.*, statement_timestamp() from rows from (
    string_to_table(%(ids)s, ','), string_to_table(%(subscriber_ids)s, ','),
    json_array_elements_text(%(store_ids)s::json), string_to_table(%(event_ids)s, ','),
    json_array_elements_text(%(event_types)s::json), string_to_table(%(ordering_keys)s, ',', '')) d

-- name: disable_subscriber
update rowcast.subscribers
set enabled = false, disabled_reason = %(reason)s, missed_after = coalesce(missed_after, %(missed_after)s)
where id = (select id from rowcast.subscribers
            where id = %(id)s and revision = %(revision)s and enabled for no key update skip locked)

-- name: act_as_system
select rowcast.set_actor('system:rowcast')

-- name: disable_alias
update rowcast.aliases set disabled_reason = %(reason)s
where type = (select type from rowcast.aliases
              where type = %(type)s and topic = %(topic)s
                and coalesce(filter, 'null') = %(filter)s for update skip locked)
