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

-- name: empty
-- What was configured stays: tables, aliases, exposures, subscribers, stores and tokens. On tables this small,
-- DELETE is quicker than TRUNCATE, and it doesn't wait for readers.
lock table rowcast.match_lock in exclusive mode;
delete from rowcast.inbox;
delete from rowcast.event_log;
delete from rowcast.event_types;
delete from rowcast.event_activity;
delete from rowcast.public_events;
delete from rowcast.public_event_types;
delete from rowcast.lookup_queue;
delete from rowcast.lookup_states;
delete from rowcast.pending_deliveries;
delete from rowcast.finished_deliveries;
delete from rowcast.delivery_activity;
delete from rowcast.expired_deliveries;
delete from rowcast.replays;
delete from rowcast.ended_periods;
delete from rowcast.backfills;
delete from rowcast.echoes;
delete from rowcast.bus_keys;
delete from rowcast.chains;
delete from rowcast.chain_transactions;
delete from rowcast.resource_notes;
delete from rowcast.resource_tags;
delete from rowcast.projections;
update rowcast.stores set expired_through = null where expired_through is not null;
update rowcast.subscriber_states
set resume_at = default, next_start_at = default, held_reason = null, is_probing = false, failure_count = 0,
    failing_since = null, outage_events = default, probe_count = 0, delivered_count = 0, failed_attempt_count = 0,
    dead_letter_count = 0
