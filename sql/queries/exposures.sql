-- name: catalog
select type, description,
       coalesce(key, (select min(s.key[1]) from rowcast.source_tables(e.resource) s where cardinality(s.key) = 1)),
       rowcast.exposed_columns(e)
from rowcast.exposures e where coalesce(type = %(type)s, true) order by type

-- name: list
select type, topic, filter, fields, key, lookup, description, rowcast.format_time(created_at) as created_at,
       array(select problem from rowcast.exposure_faults(e)) as faults
from rowcast.exposures e order by type
