-- Gives events a context, and remembers where in the log each backfill began. None of it rewrites a table.

alter table rowcast.backfills
    -- The log's last id when the present run began. Null for a run that an earlier release began.
    add column started_after text collate "C",
    -- [{started_after, finished_at}]. Each row that the table had when a run finished has an event after its start.
    add column finished_runs jsonb not null default '[]';

-- The matcher takes its lock before it touches either table, so waiting for it first can't deadlock.
lock table rowcast.match_lock in exclusive mode;

-- A JSON object, kept as text like `data`. Null unless the transaction set one.
alter table rowcast.event_log add column context text;
alter table rowcast.inbox add column context text;
