-- name: begin
select rowcast.begin_store_deletion(%(store_id)s)

-- name: under_way
select array(select store_id from rowcast.store_deletions order by requested_at)

-- name: delete_rows
select rowcast.delete_store_rows(%(store_id)s, %(step)s)

-- name: finish
select rowcast.finish_store_deletion(%(store_id)s, %(step)s)
