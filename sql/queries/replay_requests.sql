-- name: bounds
select (select case when (select is_public from rowcast.subscribers where id = %(id)s) then public_expired_through
                    else expired_through end
        from rowcast.stores where id = %(store_id)s),
       (select through_event_id from rowcast.expired_deliveries where subscriber_id = %(id)s);

-- name: insert
insert into rowcast.replays (
    subscriber_id, after_id, before_id, occurred_from, occurred_before, only_missing, log_through, inbox_through)
values (%(id)s, %(after_id)s, %(before_id)s, %(occurred_from)s, %(occurred_before)s, %(only_missing)s,
        (select last_id from rowcast.log_head), rowcast.last_inbox_position())
returning id::text;

-- name: progress
select r.finished_at is not null as done, r.queued_count as queued
from rowcast.replays r join rowcast.subscribers s on s.id = r.subscriber_id
where r.id = %(id)s and s.store_id = %(store_id)s and (s.is_public or not %(public_only)s);

-- name: has_public_replay
select exists (
    select from rowcast.replays r join rowcast.subscribers s on s.id = r.subscriber_id
    where r.finished_at is null and s.store_id = %(store_id)s and s.is_public);
