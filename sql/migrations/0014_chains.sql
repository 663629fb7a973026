-- A chain is an event's runs, the runs for the events that those cause, and so on. Its id is that of its first
-- event. These tables count a chain's runs, so that a loop which multiplies at each step can be stopped.

-- A chain gets its row only when it goes past its first event.
create table rowcast.chains (
    id text collate "C" primary key,
    -- How many of its runs have begun.
    begun_count integer not null,
    -- How many runs its publish actions may have queued, whether or not those have begun.
    queued_count integer not null,
    created_at timestamptz not null default now()
) with (fillfactor = 50);
create index chains_by_age on rowcast.chains (created_at);

-- The transactions in which runs have written. An event's transaction id leads from here to its chain, so
-- the triggers on users' tables have nothing more to record.
create table rowcast.chain_transactions (
    transaction_id xid8 primary key,
    chain_id text collate "C" not null,
    created_at timestamptz not null default now()
);
create index chain_transactions_by_age on rowcast.chain_transactions (created_at);
