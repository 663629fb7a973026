-- swap_secret_in_field(stored, field, swaps) -> jsonb
-- Applies `swap_secret` to one field of an object.
create or replace function rowcast.swap_secret_in_field(stored jsonb, field text, swaps jsonb) returns jsonb
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
    return stored || jsonb_build_object(field, rowcast.swap_secret(stored ->> field, swaps));
end
$$;
