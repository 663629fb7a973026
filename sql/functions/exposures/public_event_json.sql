-- public_event_json(event) -> text
-- A public event as the JSON that rowcast.core.events.public.LoggedPublicEvent decodes. It has nothing of its source.
create or replace function rowcast.public_event_json(event rowcast.public_events) returns text
language sql stable parallel safe as $$
    select '{"data":' || event.data || ',"previous":' || event.previous || ',' || substr(json_build_object(
        'id', event.id, 'type', event.type, 'resource', split_part(event.type, '.', 1), 'resourceId', event.resource_id,
        'occurredAt', to_char(event.occurred_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
        'changed', event.changed, 'truncated', event.truncated, 'storeId', event.store_id, 'isTest', event.is_test,
        'actor', '', 'table', null, 'transactionId', '')::text, 2)
$$;
