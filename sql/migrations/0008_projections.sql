-- How far each projection has read the log. Retention holds the events that one has yet to read.
create table rowcast.projections (
    name text collate "C" primary key,
    -- Null for a projection over every store.
    store_id text collate "C",
    topics text[] not null,
    -- The id of the last event that has taken effect.
    checkpoint text collate "C" not null default '0',
    -- Why it has stopped. Null while it runs.
    error text,
    updated_at timestamptz not null default now()
);
