-- name: table_faults
-- A partition without a TRUNCATE trigger is only a warning: its writes are recorded, and a worker may yet cover it.
select table_name, fault, cure, fault in (select u.fault from rowcast.uncovered_partitions() u) as is_warning
from rowcast.table_faults()

-- name: withheld_columns
select table_name, withheld from rowcast.tracked_tables where withheld <> '{}'

-- name: tracked_count
select count(*) from rowcast.trackings

-- name: disabled_aliases
select type, disabled_reason from rowcast.aliases where disabled_reason is not null order by type

-- name: recent_capture_faults
select type, sum(fault_count)::bigint, rowcast.format_time(max(last_fault_at))
from rowcast.event_types where last_fault_at > now() - interval '1 day'
group by type order by type

-- name: superuser_owner
select r.rolname
from pg_class c join pg_roles r on r.oid = c.relowner
where c.oid = 'rowcast.inbox'::regclass and r.rolsuper

-- name: adopt
select rowcast.adopt()

-- name: acknowledge_lost_events
select rowcast.acknowledge_lost_events()

-- name: connections
select distinct on (target_kind, connection) target_kind, connection, topic, timeout_ms
from rowcast.subscribers
where connection is not null and enabled
order by target_kind, connection

-- name: may_use_named_secrets
-- An encrypted header doesn't show whether it names one.
select rowcast.as_unicode(rowcast.subscriber_json(id))
from rowcast.subscribers
where kind = 'subscription' and enabled and deleted_at is null and not is_public
  and target_kind in ('webhook', 'agent') and (headers <> '{}' or strpos(requests::text, 'secrets.') > 0)
order by id
