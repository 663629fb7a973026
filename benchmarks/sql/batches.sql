-- name: configure
update rowcast.subscribers set batch = %(batch)s::jsonb, coalesce_ms = %(coalesce_ms)s, ordered = %(ordered)s

-- name: update_row
update bench.orders set version = version + 1, written_at = clock_timestamp()

-- name: last_write
select d.id, d.event_id, extract(epoch from o.written_at)::float8
from bench.orders o
join rowcast.events e on e.resource = 'order' and (e.data ->> 'version')::integer = o.version
join rowcast.deliveries d on d.event_id = e.id
