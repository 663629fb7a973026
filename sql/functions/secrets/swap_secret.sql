-- swap_secret(stored, swaps) -> text
-- The new form of a stored secret, or the secret as it is if `swaps` has none.
--   swaps  {SHA-256 of the old form: new form}. Hashes keep plain secrets out of the server's statement log.
create or replace function rowcast.swap_secret(stored text, swaps jsonb) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select coalesce(swaps ->> encode(sha256(convert_to(stored, 'UTF8')), 'hex'), stored)
$$;
