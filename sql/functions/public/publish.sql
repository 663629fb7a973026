-- publish(topic, type, payload, deduplication_key, store, resource_id) -> void
-- Records an event on a bus topic, if the transaction commits. It reaches only those who name that topic.
-- The same key, store and topic within five minutes of the first records nothing.
create or replace function rowcast.publish(
    topic text, type text, payload jsonb default '{}', deduplication_key text default null,
    store text default null, resource_id text default null
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform rowcast.publish_event(
        rowcast.usable_store(coalesce(store, rowcast.current_store())), topic, type, coalesce(payload, '{}'),
        deduplication_key, resource_id,
        -- Lets a later duplicate over HTTP learn this event's id.
        case when deduplication_key is not null then gen_random_uuid() end);
end
$$;
