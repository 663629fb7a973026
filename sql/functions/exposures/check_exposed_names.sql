-- check_exposed_names(type, topic) -> void
-- Refuses a type or a topic that an exposure can't have.
create or replace function rowcast.check_exposed_names(type text, topic text) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    source constant record := rowcast.exposure_source(topic);
    holder rowcast.exposures;
begin
    if type is null or octet_length(type) > 200 or type collate "C" !~ '^[a-z0-9_]+\.[a-z0-9_]+$' then
        perform rowcast.check_event_type(type);
    -- A team that has tracked a table as `subscription` may use that word for its customers too.
    elsif type = 'test.ping' or (rowcast.is_own_type(type) and not (
        type ~ '\.(created|updated|deleted)$'
        and exists (select from rowcast.trackings t where t.resource = split_part(type, '.', 1)))
    ) then
        perform rowcast.refuse('type', format('The type %s is taken by one of Rowcast''s own events', type),
            'Choose another resource or verb.');
    elsif type like '%.snapshot' then
        perform rowcast.refuse('type', 'No wildcard matches a snapshot, so customers who choose all events would miss it',
            'Choose another verb, such as synced.');
    end if;

    perform rowcast.check_topic(topic, 'topic');
    if source.resource = '*' then
        perform rowcast.refuse('topic', format('The topic %L takes events of any resource', topic),
            'Name one, as in order.*. Otherwise a table that is tracked later would become public by itself.');
    elsif not exists (select from rowcast.source_tables(source.resource)) then
        if topic = 'test.ping' or rowcast.is_own_type(topic) or (source.is_rows and source.resource in ('subscription', 'flow')) then
            perform rowcast.refuse('topic', 'Rowcast''s own events can''t be exposed');
        elsif source.is_rows and not exists (
            select from rowcast.event_types t where split_part(t.type, '.', 1) = source.resource
        ) then
            perform rowcast.refuse('topic', format('No tracked table has the resource %s', source.resource),
                'Track the table first. For an emitted event, give its whole type, such as invoice.sent.');
        end if;
    end if;

    if not source.is_rows and not exists (select from rowcast.aliases a where a.type = topic)
        and not exists (select from rowcast.event_types t where t.type = topic)
    then
        raise notice 'No event % has been recorded yet, so its name and fields could not be checked', topic
        using hint = 'That is fine if your code will emit it. A table''s verbs are created, updated and deleted.';
    end if;

    select * into holder from rowcast.exposures e where e.type = type and e.resource <> source.resource;
    if found then
        perform rowcast.refuse('type', format('The type %s is taken by an exposure of %s', type, holder.topic),
            format('Choose another type, or first run: select rowcast.unexpose(%L)', type));
    end if;
end
$$;
