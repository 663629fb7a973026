-- The log, with every store's events.
create or replace view rowcast.events as
select id, store_id, type, resource, resource_id, occurred_at, actor, actor_name,
       data::jsonb as data, changed, previous::jsonb as previous,
       table_name as "table", table_name, transaction_id::text as transaction_id, truncated, bus_topic, alias_of,
       context::jsonb as context
from rowcast.event_log;
