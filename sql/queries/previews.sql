-- name: store
select id, name, rowcast.store_source(id, source) as source, mode from rowcast.stores where id = %(id)s
