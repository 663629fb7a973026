-- name: lock
select edit_count from rowcast.subscribers
where id = %(id)s and (store_id = %(store_id)s or (store_id is null and %(operator)s)) and kind = %(kind)s and deleted_at is null
  and (is_public or not %(public_only)s)
for no key update

-- name: lock_store
select rowcast.lock_subscribers(%(store_id)s)

-- name: count
select count(*) from rowcast.subscribers
where (store_id = %(store_id)s or (store_id is null and %(store_id)s::text is null))
  and kind = %(kind)s and is_public = %(public)s and deleted_at is null

-- name: rotate_secret
-- The old secret goes on signing for a day. Clearing `previous_secret` ends all replaced secrets.
update rowcast.subscribers
set secret = %(secret)s,
    previous_secret = case when not %(expire_old)s then secret end,
    previous_secret_until = case when not %(expire_old)s then now() + rowcast.rotation_grace() end,
    edit_count = edit_count + 1
where id = %(id)s and (secret <> %(secret)s or (%(expire_old)s and previous_secret is not null))

-- name: delete
update rowcast.subscribers set deleted_at = now() where id = %(id)s
