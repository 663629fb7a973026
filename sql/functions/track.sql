-- track(relation, resource, ...) -> text
-- Records an event for every write to the table, and returns its resource.
create or replace function rowcast.track(
    relation regclass, resource text default null, key text[] default null, exclude text[] default null,
    redact text[] default null, ignore text[] default null, store_column text default null,
    number_column text default null, name_column text default null, strict boolean default false
) returns text
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    tracking rowcast.trackings;
begin
    perform rowcast.untrack(relation);
    insert into rowcast.trackings (table_name, resource, key, key_is_primary, exclude, redact, redacts_by_name, ignore,
        store_column, number_column, name_column, strict, marked)
    values (relation::text,
        coalesce(resource, (select lower(regexp_replace(relname, '([a-z0-9])([A-Z])', '\1_\2', 'g')) from pg_class where oid = relation)),
        coalesce(key, array(select attname::text from pg_index, unnest(indkey) with ordinality k (attnum, n), pg_attribute a
            where indrelid = relation and indisprimary and attrelid = relation and a.attnum = k.attnum order by n)),
        key is null, coalesce(exclude, '{}'), coalesce(redact, '{}'), redact is null, coalesce(ignore, '{}'),
        store_column, number_column, name_column, "strict", '{}')
    returning * into tracking;
    execute format('create trigger "!rowcast" after insert or update or delete on %s for each row execute function rowcast.capture(%L)', relation, tracking);
    return tracking.resource;
end
$$;
