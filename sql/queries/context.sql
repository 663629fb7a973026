-- name: claim_transaction
select set_config('rowcast.actor', %(actor)s, true), set_config('rowcast.store', %(store_id)s, true);

-- name: store_exists
select exists (select from rowcast.stores where id = %(store_id)s);

-- name: ensure_store
insert into rowcast.stores (id, name) values (%(store_id)s, %(store_id)s) on conflict do nothing;
