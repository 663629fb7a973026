-- name: check_type
select rowcast.check_event_type(%(type)s);

-- name: append
select rowcast.append_event(%(store_id)s, %(type)s, %(resource_id)s, %(data)s, receipt => %(receipt)s);

-- name: by_receipt
select rowcast.event_json(e) from rowcast.event_log e where receipt = %(receipt)s and store_id = %(store_id)s;

-- name: runs_queued
-- An event's aliases come right after it in the log.
select count(*)
from (select id, alias_of from rowcast.event_log
      where id >= %(id)s order by id limit (select count(*) + 1 from rowcast.aliases)) following,
lateral (select subscriber_id from rowcast.pending_deliveries where event_id = following.id
         union all
         select subscriber_id from rowcast.finished_deliveries where event_id = following.id offset 0) d
where %(id)s in (following.id, following.alias_of)
  and (select kind from rowcast.subscribers where id = d.subscriber_id) = 'flow';
