-- The log in the order of rowcast.core.events.event.LoggedEvent's fields, for bulk reads where building JSON costs too much.
create or replace view rowcast.event_rows as
select id, type, resource, resource_id,
       to_char(occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') as occurred_at,
       actor, data, changed, previous, table_name, transaction_id::text, truncated, store_id, actor_name, number,
       display_name, bus_topic, alias_of, coalesce(depth, 0) as depth, aliased_type, context
from rowcast.event_log;
