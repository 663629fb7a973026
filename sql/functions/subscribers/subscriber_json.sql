-- subscriber_json(id) -> text
-- All that sending needs, as the JSON that a target kind's subclass of Subscriber decodes.
create or replace function rowcast.subscriber_json(id text) returns text
language plpgsql stable as $$
begin
    return (select row_to_json(document)::text from (
        select s.id, coalesce(s.target_kind, s.kind) as kind, s.name, s.enabled, s.revision, s.is_public,
               (select row_to_json(store) from (
                    select st.id, st.name, st.mode, rowcast.store_source(st.id, st.source) as source
                    from rowcast.stores st where st.id = home) store) as store,
               s.store_id is null as all_stores,
               s.ordered, s.max_concurrency, s.rate_limit, s.timeout_ms,
               s.retries, s.retry_strategy, s.retry_max_delay_ms, s.batch, s.coalesce_ms,
               s.requests, s.content_type, s.oauth2, s.client_certificate, s.ca_certificate,
               s.connection, s.topic, s.max_length,
               s.url, s.bearer, s.format, s.headers, s.keep_responses, s.actions, s.secret,
               case when s.previous_secret is null then '[]'
                    else jsonb_path_query_array(rowcast.replaced_secrets(s), '$[*].secret') end as replaced_secrets,
               -- An encrypted header doesn't show which secrets it names, so it gets all of the store's.
               case when (s.headers = '{}' and s.requests is null) or s.is_public then '{}' else (
                   select coalesce(json_object_agg(n.name, n.value), '{}') from rowcast.secrets n
                   where n.store_id = home and (strpos(s.requests::text, n.name) > 0 or exists (
                       select from jsonb_each_text(s.headers) header
                       where strpos(header.value, n.name) > 0 or rowcast.encryption_key_id(header.value) <> ''))
               ) end as named_secrets
        from rowcast.subscribers s, coalesce(s.store_id, case when s.kind = 'subscription' then 'default' end) home
        where s.id = $1) document);
end
$$;
