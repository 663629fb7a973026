-- name: retarget
update rowcast.subscribers
set target_kind = %(kind)s, url = '', from_sql = false, connection = 'main', topic = %(topic)s
