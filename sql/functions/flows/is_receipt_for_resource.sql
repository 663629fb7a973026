-- is_receipt_for_resource(receipt) -> boolean
-- Whether receipt_for_resource made it. Every other receipt is a random, version 4 UUID.
create or replace function rowcast.is_receipt_for_resource(receipt uuid) returns boolean
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select substr(receipt::text, 15, 1) = '8'
$$;
