-- receipt_for_resource(store_id, resource, resource_id) -> uuid
-- The receipt shared by all events that runs publish because of this resource, or null without an id.
-- Receipts are indexed, so `erase` can find those events whatever their type. It is a hash, as a version 8 UUID.
create or replace function rowcast.receipt_for_resource(store_id text, resource text, resource_id text) returns uuid
language sql stable strict set search_path = pg_catalog, pg_temp as $$
    select overlay(left(encode(sha256(convert_to(array[store_id, resource, resource_id]::text, 'utf8')), 'hex'), 32)
                   placing '8' from 13)::uuid
$$;
