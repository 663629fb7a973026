-- by_actor and by_transaction give the next page of the log, as the queries in log_reading.sql do.

-- name: by_actor
select rowcast.event_json(e)
from rowcast.event_log e
where e.id = any (array(
    (select id from rowcast.event_log
     where %(oldest_first)s and store_id = %(store_id)s and id > %(after)s
       and actor collate "C" between %(actor)s and %(actor)s
     order by actor collate "C", id limit %(limit)s)
    union all
    (select id from rowcast.event_log
     where not %(oldest_first)s and store_id = %(store_id)s and id < %(before)s
       and actor collate "C" between %(actor)s and %(actor)s
     order by actor collate "C" desc, id desc limit %(limit)s)
));

-- name: by_transaction
select rowcast.event_json(e)
from rowcast.event_log e
where e.id = any (array(
    (select id from rowcast.event_log
     where %(oldest_first)s and transaction_id = %(transaction_id)s::xid8 and id > %(after)s
       and store_id between %(store_id)s and %(store_id)s
     order by store_id, id limit %(limit)s)
    union all
    (select id from rowcast.event_log
     where not %(oldest_first)s and transaction_id = %(transaction_id)s::xid8 and id < %(before)s
       and store_id between %(store_id)s and %(store_id)s
     order by store_id desc, id desc limit %(limit)s)
));

-- name: outside_period
select array(
    select id from rowcast.event_log
    where id = any (%(ids)s) and (occurred_at < %(start)s::timestamptz or occurred_at >= %(end)s::timestamptz));

-- name: next_in_period
select rowcast.next_event_in_period(
    %(store_id)s, coalesce(%(start)s::timestamptz, '-infinity'), coalesce(%(end)s::timestamptz, 'infinity'),
    %(cursor)s, %(oldest_first)s);
