-- name: scan
-- It gives a row even if the inbox is empty, for the sake of the first four columns.
select statement_timestamp(), rowcast.last_inbox_position(), (select rowcast.has_log_work()),
       (select rowcast.has_due_lookups()), found.*
from (select) always left join rowcast.scan_inbox(%(firsts)s::bigint[], %(lasts)s::bigint[], %(limit)s) found on true

-- name: open_writers
-- A writer locks the inbox before it takes a position. A prepared transaction has no process.
select virtualtransaction, pid is null from pg_locks
where relation = 'rowcast.inbox'::regclass and mode = 'RowExclusiveLock'
  and database = (select oid from pg_database where datname = current_database())

-- name: first_position
select position from rowcast.inbox order by position limit 1
