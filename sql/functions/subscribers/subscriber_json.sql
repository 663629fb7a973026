-- subscriber_json(subscriber) -> text
-- All that sending needs, as the JSON that rowcast.core.delivery.subscribers.Subscriber decodes.
create or replace function rowcast.subscriber_json(s rowcast.subscribers) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return (to_jsonb(s) - '{start_snapshot, start_transaction_id, missed_after}'::text[] || jsonb_build_object(
        'previous_secret', case when s.previous_secret_until > now() then s.previous_secret end,
        'store', (select jsonb_build_object(
                      'id', id, 'name', name, 'mode', mode, 'source', rowcast.store_source(id, source))
                  from rowcast.stores where id = s.store_id),
        'named_secrets', (select coalesce(jsonb_object_agg(name, value), '{}') from rowcast.secrets
                          where store_id = s.store_id and strpos(s.headers::text, name) > 0)))::text;
end
$$;
