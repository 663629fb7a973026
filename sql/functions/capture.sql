-- capture() -> trigger
create or replace function rowcast.capture() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set timezone = 'UTC' as $$
declare
    t rowcast.trackings := tg_argv[0]::rowcast.trackings;
    d jsonb := coalesce(to_jsonb(new), to_jsonb(old)) - t.exclude;
    c text[] := '{}';
    p jsonb := '{}';
begin
    if tg_op = 'UPDATE' then
        select array_agg(key order by key collate "C"), jsonb_object_agg(key, value) into c, p
        from jsonb_each(to_jsonb(old) - t.exclude) where value <> d -> key;
        if c is null or c <@ t.ignore then return null; end if;
    end if;
    insert into rowcast.inbox (store_id, type, resource, resource_id, actor, actor_name, depth, data, previous, truncated,
        changed, table_name, number, display_name)
    select rowcast.usable_store(case when t.store_column is null then rowcast.current_store() else d ->> t.store_column end),
        t.resource || case tg_op when 'INSERT' then '.created' when 'UPDATE' then '.updated' else '.deleted' end, t.resource,
        case when cardinality(t.key) = 1 then d ->> t.key[1] else (select jsonb_agg(d -> k)::text from unnest(t.key) k) end,
        rowcast.current_actor(), rowcast.current_actor_name(), rowcast.current_depth(), b.data, b.previous, b.truncated,
        c, t.table_name, d ->> t.number_column, d ->> t.name_column
    from rowcast.bound(d, p) b;
    perform rowcast.ring();
    return null;
end
$$;
