-- event_json(event) -> text
-- A row of the log as the JSON that rowcast.core.events.event.LoggedEvent decodes.
-- `data`, `previous` and `context` are spliced in as they are, which saves parsing them.
create or replace function rowcast.event_json(event rowcast.event_log) returns text
language sql stable parallel safe as $$
    select '{"data":' || event.data || ',"previous":' || event.previous
        || coalesce(',"context":' || event.context, '') || ',' || substr(json_build_object(
        'id', event.id, 'type', event.type, 'resource', event.resource, 'resourceId', event.resource_id,
        'occurredAt', to_char(event.occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
        'actor', event.actor, 'changed', event.changed, 'table', event.table_name,
        'transactionId', event.transaction_id::text, 'truncated', event.truncated, 'storeId', event.store_id,
        'actorName', event.actor_name, 'number', event.number, 'displayName', event.display_name,
        'busTopic', event.bus_topic, 'aliasOf', event.alias_of, 'aliasedType', event.aliased_type,
        'depth', coalesce(event.depth, 0))::text, 2)
$$;
