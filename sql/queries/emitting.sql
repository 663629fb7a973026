-- name: check_type
select rowcast.check_event_type(%(type)s);

-- name: append
select rowcast.append_event(%(store_id)s, %(type)s, %(resource_id)s, %(data)s, receipt => %(receipt)s);

-- name: by_receipt
select rowcast.event_json(e) from rowcast.event_log e where receipt = %(receipt)s and store_id = %(store_id)s;

-- name: runs_queued
-- An event's aliases come right after it in the log.
select count(*)
from rowcast.deliveries d
join rowcast.subscribers s on s.id = d.flow_id and s.kind = 'flow'
where d.event_id = any (array(
    select id
    from (
        select id, alias_of from rowcast.event_log
        where id >= %(id)s order by id limit (select count(*) + 1 from rowcast.aliases)
    ) following
    where %(id)s in (id, alias_of)));
