-- state_at(resource, resource_id, at, store) -> jsonb
-- The row as last recorded by that time, without ignored and redacted columns, or null once it was removed.
-- Raises no_data_found if the log holds no state, and data_exception if the state that it holds can't be trusted.
create or replace function rowcast.state_at(
    resource text, resource_id text, at timestamptz default 'infinity', store text default null
) returns jsonb
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    last rowcast.event_log;
    sharers constant integer := (select count(*) from rowcast.trackings t where t.resource = resource);
    whole_table boolean;
begin
    resource_id := rowcast.recorded_id(resource, resource_id);
    store := coalesce(store, rowcast.current_store());
    select * into last from rowcast.event_log e
    where e.store_id = store and e.resource = resource and left(e.resource_id, 200) = left(resource_id, 200)
      and e.resource_id = resource_id and e.alias_of is null and e.bus_topic is null and e.occurred_at <= at
      and (e.table_name is not null or e.type = resource || '.erased')
    order by e.id desc limit 1;
    if not found then
        raise no_data_found using
            message = format('The log holds no state of that %s by %s', resource, at),
            hint = 'It may be in another store, older than the log, or not yet matched by a worker.';
    elsif split_part(last.type, '.', 2) in ('deleted', 'erased') then
        return null;
    end if;

    -- A TRUNCATE empties the table for every store, whichever its event went to.
    select bool_or(e.data = '{}') into whole_table
    from rowcast.event_types kind join rowcast.event_log e on (e.store_id, e.type) = (kind.store_id, kind.type)
    where kind.type = resource || '.truncated' and e.id > last.id and e.occurred_at <= at and e.alias_of is null
      and (e.table_name = last.table_name or (sharers < 2 and e.table_name is not null));
    if whole_table then
        return null;
    elsif not whole_table then
        raise data_exception using message = format(
            'A partition was truncated after event %s, and the log can''t tell whether it held that %s', last.id, resource);
    elsif last.truncated then
        raise data_exception using
            message = format('Event %s was cut, so it does not hold the whole state of that %s', last.id, resource);
    end if;

    return last.data::jsonb
        - array(select key from jsonb_each(last.data::jsonb) where value = '"[redacted]"')
        - array(
            select unnest(t.ignore || t.redact || (rowcast.layout_of(t, relation)).redacted)
            from rowcast.trackings t, rowcast.tracked_relation(t.id) relation
            where t.resource = resource and (sharers = 1 or last.table_name in (t.table_name, relation::text)));
end
$$;
