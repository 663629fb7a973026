-- check_event_type(type) -> void
-- Refuses a type that users may not emit or alias: a malformed one, or one that only Rowcast records.
create or replace function rowcast.check_event_type(type text) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if octet_length(type) > 200 then
        perform rowcast.refuse('type', 'An event type is at most 200 characters long');
    elsif type is null or type collate "C" !~ '^[a-z0-9_]+\.[a-z0-9_]+$' then
        perform rowcast.refuse('type', format('%L is not an event type', type),
            'A type is <resource>.<verb> in lower-case letters, digits and underscores, such as order.paid.');
    elsif type ~ '^(subscription|flow)\.(created|updated|deleted)$'
        or type ~ '^(delivery\.failed|flow\.run_(started|paused|completed|failed))$'
    then
        perform rowcast.refuse('type', format('%s is one of Rowcast''s own events', type),
            'Choose another resource or verb.');
    elsif split_part(type, '.', 2) in ('created', 'updated', 'deleted', 'truncated', 'snapshot', 'erased')
        and exists (select from rowcast.trackings where resource = split_part(type, '.', 1))
    then
        perform rowcast.refuse('type', format('%s comes only from the tracked table of that resource', type),
            'Write to the table, or choose another verb.');
    end if;
end
$$;
