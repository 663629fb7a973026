-- name: claim_transaction
select rowcast.set_actor(%(actor)s, %(name)s), rowcast.set_store(%(store_id)s);

-- name: store_state
select exists (select from rowcast.stores where id = %(store_id)s),
       exists (select from rowcast.store_deletions where store_id = %(store_id)s);

-- name: ensure_store
insert into rowcast.stores (id, name) values (%(store_id)s, %(store_id)s) on conflict do nothing;
