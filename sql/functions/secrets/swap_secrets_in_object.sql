-- swap_secrets_in_object(stored, swaps) -> jsonb
-- Applies `swap_secret` to each value of an object.
create or replace function rowcast.swap_secrets_in_object(stored jsonb, swaps jsonb) returns jsonb
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
    return (select coalesce(jsonb_object_agg(key, rowcast.swap_secret(value, swaps)), '{}') from jsonb_each_text(stored));
end
$$;
