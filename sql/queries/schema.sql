-- name: is_installed
select exists (
    select from pg_catalog.pg_tables where schemaname = 'rowcast' and tablename = 'schema_state'
)

-- name: state
select release, code_checksum, queue_checksum, array(select name from rowcast.migrations order by name) as migrations
from rowcast.schema_state

-- name: has_required_rows
select exists (select from rowcast.log_head) and exists (select from rowcast.mute_key)
