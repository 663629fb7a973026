-- swap_secrets_in_array(stored, field, swaps) -> jsonb
-- Applies `swap_secret` to one field of each object in an array.
create or replace function rowcast.swap_secrets_in_array(stored jsonb, field text, swaps jsonb) returns jsonb
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
    return (
        select coalesce(jsonb_agg(
            entry || jsonb_strip_nulls(jsonb_build_object(field, rowcast.swap_secret(entry ->> field, swaps)))
            order by place), '[]')
        from jsonb_array_elements(stored) with ordinality entries (entry, place));
end
$$;
