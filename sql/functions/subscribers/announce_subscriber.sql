-- announce_subscriber() -> trigger
-- Records `subscription.*` or `flow.*` for a creation, edit or deletion.
create or replace function rowcast.announce_subscriber() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    after constant jsonb := rowcast.describe_subscriber(new);
    store constant text := coalesce(new.store_id, rowcast.operators_store());
    before jsonb;
    changed text[];
begin
    if tg_op = 'INSERT' then
        perform rowcast.append_event(store, new.kind || '.created', new.id, after);
        return null;
    end if;

    before := rowcast.describe_subscriber(old);
    if new.deleted_at is not null then
        perform rowcast.append_event(store, new.kind || '.deleted', new.id, before);
        return null;
    end if;

    -- A field whose hidden part changed is named, though what is shown of it stays the same.
    changed := array(
        select field collate "C" from jsonb_object_keys(after) field where after -> field <> before -> field
        union select 'target' where (new.url, new.bearer, new.secret) is distinct from (old.url, old.bearer, old.secret)
                                and new.kind = 'subscription'
        union select 'target' where (new.oauth2, new.client_certificate, new.ca_certificate)
                                    is distinct from (old.oauth2, old.client_certificate, old.ca_certificate)
        union select 'requests' where new.requests is distinct from old.requests
        union select 'headers' where new.headers <> old.headers
        union select 'actions' where new.actions <> old.actions
        order by 1);
    if changed <> '{}' then
        perform rowcast.append_event(
            store, new.kind || '.updated', new.id, after,
            (select jsonb_object_agg(field, before -> field) from unnest(changed) field), changed);
    end if;
    return null;
end
$$;
