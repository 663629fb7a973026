-- name: recorded_id
select rowcast.recorded_id(%(resource)s, %(resource_id)s);

-- name: state_at
select coalesce(
    rowcast.state_at(%(resource)s, %(resource_id)s, coalesce(%(at)s::timestamptz, 'infinity'), %(store_id)s)::text,
    'null');
