-- name: cut_rows
-- No row if both fit in an event as they are.
select json_build_object('data', data::json, 'previous', previous::json)
from rowcast.bound(%(data)s, %(previous)s) where truncated
