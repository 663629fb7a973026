-- alias(type, topic, filter) -> void
-- Records one more event, named `type`, for each that matches the topic and filter. Repeating it replaces them.
create or replace function rowcast.alias(type text, topic text, filter text default null) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform rowcast.check_event_type(type), rowcast.check_topic(topic, 'topic');
    if type = topic then
        perform rowcast.refuse('type', 'An alias needs a name other than that of the events it stands for');
    end if;
    insert into rowcast.aliases as a (type, topic, filter) values (type, topic, rowcast.stored_filter(filter))
    on conflict on constraint aliases_pkey do update
    set topic = excluded.topic, filter = excluded.filter, disabled_reason = null
    where (a.topic, a.filter) is distinct from (excluded.topic, excluded.filter);
end
$$;
