-- replaced_secrets(subscriber) -> jsonb
-- The replaced secrets that still sign, as [{secret, until}], newest first.
create or replace function rowcast.replaced_secrets(s rowcast.subscribers) returns jsonb
language sql stable set search_path = pg_catalog, pg_temp as $$
    select coalesce(jsonb_agg(entry order by place), '[]')
    from jsonb_array_elements(
        jsonb_build_object('secret', s.previous_secret, 'until', s.previous_secret_until) || s.earlier_secrets
    ) with ordinality entries (entry, place)
    where entry ->> 'secret' is not null and (entry ->> 'until')::timestamptz > now()
$$;
