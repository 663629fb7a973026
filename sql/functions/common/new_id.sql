-- new_id() -> text
-- A ULID for the present moment.
create or replace function rowcast.new_id() returns text
language sql volatile set search_path = pg_catalog, pg_temp as $$
    select string_agg(
        substr('0123456789ABCDEFGHJKMNPQRSTVWXYZ', substring(bits from 5 * n + 1 for 5)::bit(5)::integer + 1, 1),
        '' order by n)
    from (
        -- Hashing spreads out the UUID's fixed version bits.
        select floor(extract(epoch from clock_timestamp()) * 1000)::bigint::bit(50)
            || ('x' || encode(sha256(uuid_send(gen_random_uuid())), 'hex'))::bit(80) as bits
    ) id, generate_series(0, 25) n
$$;
