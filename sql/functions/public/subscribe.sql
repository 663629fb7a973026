-- subscribe(name, topics, url, filter, store, public, all_stores) -> (id, secret)
-- Makes the store's webhook subscription of that name, or brings it up to date. A worker checks the URL and filter.
-- It never selects one that was made through the portal. The secret is null once a worker has encrypted it.
create or replace function rowcast.subscribe(
    name text, topics text[], url text, filter text default null, store text default null,
    public boolean default false, all_stores boolean default false, out id text, out secret text
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
    wanted_filter constant jsonb := rowcast.stored_filter(filter);
    most constant text := case when public then '20'
        else coalesce(nullif(current_setting('rowcast.max_subscriptions', true), ''), '20') end;
    existing rowcast.subscribers;
    mended boolean;
    -- Null for a subscription to all stores.
    own_store text;
begin
    if all_stores and store is not null then
        perform rowcast.refuse('all_stores', 'store and all_stores can''t be combined');
    end if;
    own_store := case when all_stores is not true then coalesce(store, rowcast.current_store()) end;
    store := coalesce(own_store, rowcast.operators_store());
    public := coalesce(public, false);
    if name is null or name !~ '\S' or length(name) > 80 then
        perform rowcast.refuse('name', 'A subscription needs a name of 1 to 80 characters');
    elsif coalesce(cardinality(topics), 0) not between 1 and 20 or array_ndims(topics) > 1 then
        perform rowcast.refuse('topics', 'A subscription needs a list of 1 to 20 topics');
    elsif url is null or url !~ '\S' then
        perform rowcast.refuse('url', 'A subscription needs a URL');
    elsif rowcast.usable_store(store) <> store then
        perform rowcast.refuse('store', 'A store id is 1 to 200 bytes long');
    elsif most !~ '^[0-9]{1,9}$' then
        perform rowcast.refuse('rowcast.max_subscriptions', 'The setting rowcast.max_subscriptions must be a whole number');
    end if;
    perform rowcast.check_topic(topic, 'topics') from unnest(topics) topic;

    perform rowcast.lock_subscribers(store);
    select * into existing from rowcast.subscribers s
    where (s.store_id = own_store or (own_store is null and s.store_id is null))
      and s.kind = 'subscription' and s.name = name and not s.from_portal and s.deleted_at is null
    order by s.id limit 1;

    if existing.is_public <> public then
        perform rowcast.refuse('public', format('The subscription %L exists, and `public` is fixed at creation', name));
    elsif existing.connection is not null then
        perform rowcast.refuse('name', format(
            'The subscription %L exists, and has a %s target, which takes no URL', name, existing.target_kind));
    elsif existing.id is not null then
        -- One that somebody paused has no reason, and stays paused.
        mended := existing.disabled_reason is not null
            and (existing.url, existing.filter) is distinct from (url, wanted_filter);
        update rowcast.subscribers s
        set topics = topics, url = url, filter = wanted_filter, from_sql = true, enabled = s.enabled or mended,
            edit_count = s.edit_count + 1
        where s.id = existing.id and (s.topics, s.url, s.filter) is distinct from (topics, url, wanted_filter);
        id := existing.id;
        secret := case when rowcast.encryption_key_id(existing.secret) = '' then existing.secret end;
        return;
    end if;

    if most::integer <= (
        select count(*) from rowcast.subscribers s
        where (s.store_id = own_store or (own_store is null and s.store_id is null))
          and s.kind = 'subscription' and s.is_public = public and s.deleted_at is null
    ) then
        raise configuration_limit_exceeded using
            message = format('The store %L has reached its limit of %s %ssubscriptions',
                             store, most, case when public then 'public ' end),
            hint = case when public then 'Delete one.'
                        else 'Delete one, or raise the setting rowcast.max_subscriptions.' end;
    end if;
    insert into rowcast.stores (id, name) values (store, store) on conflict do nothing;
    insert into rowcast.subscribers as s (
        id, kind, store_id, name, topics, filter, target_kind, url, from_sql, is_public, keep_responses)
    values (rowcast.new_id(), 'subscription', own_store, name, topics, wanted_filter, 'webhook', url, true, public, public)
    returning s.id, s.secret into id, secret;
end
$$;
