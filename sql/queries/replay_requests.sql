-- name: bounds
select (select max(case when s.is_public then public_expired_through else expired_through end)
        from (select * from rowcast.stores where id = %(store_id)s and not all_stores
              union all select * from rowcast.stores where all_stores) reached),
       (select through_event_id from rowcast.expired_deliveries where subscriber_id = s.id)
from (select *, store_id is null and kind = 'subscription' as all_stores from rowcast.subscribers where id = %(id)s) s;

-- name: insert
insert into rowcast.replays (
    subscriber_id, after_id, before_id, occurred_from, occurred_before, only_missing, log_through, inbox_through)
values (%(id)s, %(after_id)s, %(before_id)s, %(occurred_from)s, %(occurred_before)s, %(only_missing)s,
        (select last_id from rowcast.log_head), rowcast.last_inbox_position())
returning id::text;

-- name: progress
select r.finished_at is not null as done, r.queued_count as queued
from rowcast.replays r join rowcast.subscribers s on s.id = r.subscriber_id
where r.id = %(id)s and (s.store_id = %(store_id)s or (s.store_id is null and %(operator)s))
  and (s.is_public or not %(public_only)s);

-- name: has_public_replay
select exists (
    select from rowcast.replays r join rowcast.subscribers s on s.id = r.subscriber_id
    where r.finished_at is null and s.store_id = %(store_id)s and s.is_public);
