-- name: lock
select edit_count from rowcast.subscribers
where id = %(id)s and store_id = %(store_id)s and kind = %(kind)s and deleted_at is null
for no key update

-- name: lock_store
select rowcast.lock_subscribers(%(store_id)s)

-- name: count
select count(*) from rowcast.subscribers where store_id = %(store_id)s and kind = %(kind)s and deleted_at is null

-- name: delete
update rowcast.subscribers set deleted_at = now() where id = %(id)s
