-- How far each projection has read the log. Retention holds the events that one has yet to read.
create table rowcast.projections (
    name text collate "C" primary key,
    -- Null for a projection over every store.
    store_id text collate "C",
    topics text[] not null,
    -- The id of the last event that has taken effect, or that it had no use for.
    checkpoint text collate "C" not null default '0',
    -- Whether its code has a reset hook, and whether a rebuild is waiting for that hook to run.
    can_reset boolean not null default false,
    needs_reset boolean not null default false,
    -- Why it has stopped until it is rebuilt. Null while it runs.
    stopped_reason text,
    -- Why its last batch failed. It is tried again at `retry_at`.
    failure text,
    failure_count integer not null default 0,
    retry_at timestamptz not null default '-infinity',
    updated_at timestamptz not null default now()
) with (fillfactor = 50);
