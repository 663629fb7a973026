-- name: claim_transaction
select rowcast.set_actor(%(actor)s, %(name)s), rowcast.set_store(%(store_id)s);

-- name: store_exists
select exists (select from rowcast.stores where id = %(store_id)s);

-- name: ensure_store
insert into rowcast.stores (id, name) values (%(store_id)s, %(store_id)s) on conflict do nothing;
