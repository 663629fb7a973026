-- publish_event(store_id, topic, type, payload, deduplication_key, resource_id, receipt) -> boolean
-- Checks and records an event on a bus topic. False means that it repeats a key, and nothing was recorded.
create or replace function rowcast.publish_event(
    store_id text, topic text, type text, payload jsonb, deduplication_key text, resource_id text, receipt uuid
) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if topic is null or topic collate "C" !~ '^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,199}$' then
        perform rowcast.refuse('topic', format('%L is not a bus topic', left(topic, 200)),
            'A bus topic is up to 200 letters, digits and the marks _ . : -, such as infra.alerts.');
    elsif jsonb_typeof(payload) is distinct from 'object' then
        perform rowcast.refuse('payload', 'A payload must be a JSON object', 'Wrap the value: {"value": ...}');
    elsif deduplication_key = '' then
        perform rowcast.refuse('deduplication_key', 'The deduplication key is empty', 'For none, give null.');
    elsif length(resource_id) > 1000 then
        perform rowcast.refuse('resource_id', 'A resource id is at most 1000 characters long');
    end if;
    perform rowcast.check_event_type(type);
    -- A muted transaction records nothing, so it must not use up the key.
    if deduplication_key is not null and not rowcast.is_muted() then
        if not rowcast.take_bus_key(rowcast.bus_key(store_id, topic, deduplication_key), receipt) then
            return false;
        end if;
    end if;
    perform rowcast.append_event(store_id, type, resource_id, payload, bus_topic => topic, receipt => receipt);
    return true;
end
$$;
