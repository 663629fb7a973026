-- append_event(store_id, type, resource_id, data, previous, changed, bus_topic, receipt) -> void
-- Records an event that comes from no table: bounds it, gives it the transaction's actor, context and depth, and
-- wakes the matcher. It refuses only what the matcher could not handle. check_event_type has the rules for users'
-- events.
create or replace function rowcast.append_event(
    store_id text, type text, resource_id text, data jsonb, previous jsonb default '{}', changed text[] default '{}',
    bus_topic text default null, receipt uuid default null
) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if octet_length(type) > 200 then
        perform rowcast.refuse('type', 'An event type is at most 200 characters long');
    elsif octet_length(bus_topic) > 200 then
        perform rowcast.refuse('topic', 'A bus topic is at most 200 bytes long');
    elsif jsonb_typeof(data) is distinct from 'object' then
        perform rowcast.refuse('data', 'An event''s data must be a JSON object', 'Wrap the value: {"value": ...}');
    end if;
    if rowcast.is_muted() then
        return;
    end if;
    insert into rowcast.inbox (
        store_id, type, resource, resource_id, actor, actor_name, depth,
        data, previous, truncated, changed, bus_topic, receipt, context)
    select rowcast.usable_store(store_id), type, split_part(type, '.', 1), resource_id,
           rowcast.current_actor(), rowcast.current_actor_name(), rowcast.current_depth(),
           b.data, b.previous, b.truncated, changed, bus_topic, receipt, rowcast.current_context()
    from rowcast.bound(data, previous) b;
    perform rowcast.ring();
end
$$;
