-- name: track
select rowcast.track(
    %(table)s::regclass, resource => %(resource)s::text, key => %(key)s::text[], exclude => %(exclude)s::text[],
    redact => %(redact)s::text[], ignore => %(ignore)s::text[], store_column => %(store_column)s::text,
    number_column => %(number_column)s::text, name_column => %(name_column)s::text, strict => %(strict)s,
    include => %(include)s::text[], show => %(show)s::text[], store_via => %(store_via)s::text
)

-- name: track_schema
select table_name from rowcast.track_schema(%(schema)s::text)

-- name: untrack
select rowcast.untrack(%(table)s::text)

-- name: tracked
select table_name, resource, key, exclude, redact, ignore, store_column, store_via, strict, enabled,
       include, coalesce(show, '{}') as show, withheld, visible
from rowcast.tracked_tables
