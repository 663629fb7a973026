-- name: must_not_adopt
select rowcast.is_restored() and exists (select from rowcast.subscribers where kind <> 'function' and enabled)

-- name: adopt
select rowcast.adopt() where rowcast.is_restored()

-- name: head
select last_id from rowcast.log_head

-- name: after
select rowcast.event_json(e) from rowcast.event_log e where id > %(id)s order by id

-- name: skip_waits
update rowcast.pending_deliveries
set next_attempt_at = now(),
    progress = jsonb_set(progress, '{wait,until}', to_jsonb(rowcast.format_time(now())), create_if_missing => false)
where next_attempt_at > now();
update rowcast.subscriber_states set resume_at = '-infinity', next_start_at = '-infinity'
where greatest(resume_at, next_start_at) > now();
update rowcast.projections set retry_at = '-infinity'
