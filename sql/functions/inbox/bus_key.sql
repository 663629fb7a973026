-- bus_key(store_id, topic, deduplication_key) -> numrange
-- 128 bits of a hash of the three, so that a key of any length fits the index and its text is never stored. It is
-- a range of one number, as the exclusion constraint on bus_keys can compare ranges without an extension.
create or replace function rowcast.bus_key(store_id text, topic text, deduplication_key text) returns numrange
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    spelled constant text := jsonb_build_array(store_id, topic, deduplication_key);
    hash constant text := encode(sha256(convert_to(spelled, getdatabaseencoding())), 'hex');
    number constant numeric := ('x' || left(hash, 16))::bit(64)::bigint * 18446744073709551616
        + ('x' || right(hash, 16))::bit(64)::bigint;
begin
    return numrange(number, number, '[]');
end
$$;
