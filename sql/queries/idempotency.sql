-- name: take
-- Gives no row if the key is in use. Either way the key stays locked, so a concurrent repeat waits here.
insert into rowcast.idempotency_keys as kept (key_hash, body_digest, object_id, expires_at)
values (%(key_hash)s, %(body_digest)s, %(object_id)s, now() + interval '24 hours')
on conflict (key_hash) do update
set body_digest = excluded.body_digest, object_id = excluded.object_id, expires_at = excluded.expires_at
where kept.expires_at <= now()
returning true

-- name: earlier_id
select object_id from rowcast.idempotency_keys where key_hash = %(key_hash)s and body_digest = %(body_digest)s

-- name: repoint
update rowcast.idempotency_keys set object_id = %(object_id)s where key_hash = %(key_hash)s
