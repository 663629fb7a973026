-- Lets many processes share the work of many subscribers, and makes a pause take effect at its commit.

-- The matcher takes this lock before any other, so waiting for it can't deadlock.
lock table rowcast.match_lock in exclusive mode;

-- This locks the busy tables that any migration of release 1.1 alters. Writers and workers take them in more than
-- one order, so no order is safe here. Instead a try that doesn't get them all lets go, before Postgres would look
-- for a deadlock and perhaps end one of the application's transactions.
do $$
declare
    usual_timeout constant text := current_setting('lock_timeout');
    workers_tables constant text := 'rowcast.subscriber_states, rowcast.subscribers, rowcast.pending_deliveries, '
        'rowcast.finished_deliveries, rowcast.event_log, rowcast.log_head, '
        'rowcast.routing_changes, rowcast.replays, rowcast.backfills, rowcast.echoes, rowcast.tokens, '
        'rowcast.stores, rowcast.home';
    writers_tables constant text[] := array['rowcast.inbox', 'rowcast.later_secrets'];
    last_try constant integer := 16;
begin
    -- This mode blocks no reader or writer, so it can wait the second that autovacuum takes to yield.
    execute format('lock table %s, %s in share update exclusive mode', workers_tables, array_to_string(writers_tables, ', '));
    for try in 1 .. last_try loop
        begin
            perform set_config('lock_timeout', 50 * try || 'ms', true);
            execute format('lock table %s, %s', workers_tables, writers_tables[1 + try % 2]);
            perform set_config('lock_timeout', '100ms', true);
            execute format('lock table %s', writers_tables[2 - try % 2]);
            exit;
        exception when lock_not_available or deadlock_detected then
            if try = last_try then
                raise;
            end if;
            perform pg_sleep(0.1);
        end;
    end loop;
    perform set_config('lock_timeout', usual_timeout, true);
end
$$;

-- Release 1.0 can neither match nor send without these, so a process of that release stops doing both.
drop function if exists
    rowcast.report_progress(text, uuid, float8, json, bigint, jsonb, boolean),
    rowcast.record_outcomes(text, json),
    rowcast.take_due_deliveries(text, timestamptz, text, text[], integer),
    rowcast.take_due_probe(text),
    rowcast.append_to_log(bigint[], text[], json, json, text),
    rowcast.subscriber_json(rowcast.subscribers),
    rowcast.wake_subscribers(text[]),
    rowcast.wake_matcher(),
    rowcast.advance_log(json, text),
    rowcast.inbox_span(),
    rowcast.next_due_at(text),
    rowcast.retry_deliveries(text[]),
    rowcast.mend_unreadable_events(integer),
    rowcast.note_routing_change()
    cascade;
drop table rowcast.routing_changes;
drop trigger if exists reset_state on rowcast.subscribers;
drop trigger if exists reset_state_for_new_url on rowcast.subscribers;

-- Tells workers that something which they keep in memory is out of date. Each worker asks for the rows that
-- its last snapshot didn't see, so every worker hears of every change, and an open edit blocks nobody.
create table rowcast.change_feed (
    id bigint generated always as identity primary key,
    transaction_id xid8 not null default pg_current_xact_id(),
    -- `routes` changes what matches, `sending` only how it is sent, and `erasure` removes pending deliveries.
    kind text not null check (kind in ('routes', 'sending', 'erasure')),
    -- Null for every store, and for every subscriber of the store.
    store_id text collate "C",
    subscriber_id text collate "C",
    -- Set by housekeeping, which removes the row once every worker has had time to read it.
    noticed_at timestamptz
);
create index change_feed_by_transaction on rowcast.change_feed (transaction_id);

alter table rowcast.log_head
    drop column routing_version,
    -- While the inbox has a backlog: every store but the lagging ones is matched up to this time.
    add column matched_until timestamptz,
    add column lagging_stores text[];

-- A time during which a subscriber was on, and which a pause has ended. It stays until the matcher has
-- passed it, so that events committed before the pause get their deliveries.
create table rowcast.ended_periods (
    id bigint generated always as identity primary key,
    subscriber_id text collate "C" not null references rowcast.subscribers on delete cascade,
    start_snapshot pg_snapshot,
    start_transaction_id xid8,
    end_snapshot pg_snapshot not null default pg_current_snapshot(),
    end_transaction_id xid8 not null default pg_current_xact_id(),
    -- Set if the pause came while the subscriber was catching up: the log after this id is still owed.
    missed_after text collate "C"
);
create index ended_periods_by_subscriber on rowcast.ended_periods (subscriber_id, id);
create index ended_periods_catching_up on rowcast.ended_periods (id) where missed_after is not null;

-- One row for each running deliver job. The row is its lease: once it is gone, the job's claims and slots are void.
create table rowcast.dispatchers (
    id bigint generated always as identity primary key,
    renewed_at timestamptz not null default clock_timestamp()
) with (fillfactor = 10);

alter table rowcast.subscriber_states
    drop column lease,
    drop column leased_until,
    -- {dispatcher id: [slots held, slots wanted]}. A slot is the right to have one attempt in flight.
    add column slots jsonb not null default '{}',
    add column is_probing boolean not null default false,
    -- Why nothing is sent before `resume_at`: retry_after or probing.
    add column held_reason text,
    -- The rate limit's next start. It is apart from `resume_at`, so that either can be lifted alone.
    add column next_start_at timestamptz not null default '-infinity';
update rowcast.subscriber_states state
set is_probing = cardinality(outage_events) >= 5,
    held_reason = case when cardinality(outage_events) >= 5 then 'probing' else 'retry_after' end
where cardinality(outage_events) >= 5 or resume_at > now();
-- A wait no longer than the rate limit's gap is that gap.
update rowcast.subscriber_states state
set next_start_at = resume_at, resume_at = '-infinity', held_reason = null
from rowcast.subscribers s
where s.id = state.subscriber_id and held_reason = 'retry_after'
  and resume_at <= now() + make_interval(secs => 1 / s.rate_limit);

-- The dispatcher that has this delivery in memory. No other sends it while that one's lease lasts.
alter table rowcast.pending_deliveries add column claimed_by bigint;

-- For a dead letter, the delivery that a replay made in its place.
alter table rowcast.finished_deliveries add column replaced_by text collate "C";

alter table rowcast.replays
    add column requested_at timestamptz not null default clock_timestamp(),
    add column queued_count bigint not null default 0,
    add column finished_at timestamptz;
create index replays_under_way on rowcast.replays (id) where finished_at is null;

-- The latest time that a worker has read from the database's clock, by which a step backwards is noticed.
create table rowcast.clock (
    only_row boolean primary key default true check (only_row),
    seen_at timestamptz not null default clock_timestamp(),
    step_count bigint not null default 0
);
insert into rowcast.clock default values;
