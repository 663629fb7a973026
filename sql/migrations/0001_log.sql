-- Stores, the inbox that writers append to, and the log that the matcher moves it into.
-- Ids are ULIDs as text, in the "C" collation so that they sort by their bytes.

create table rowcast.stores (
    id text collate "C" primary key,
    name text not null,
    -- Null means urn:rowcast:<id>.
    source text,
    mode text not null default 'live' check (mode in ('live', 'test')),
    -- The highest id that retention has removed from this store.
    expired_through text collate "C",
    created_at timestamptz not null default now()
);
insert into rowcast.stores (id, name) values ('default', 'default');

-- Written inside the application's transactions, so it has one index and no foreign key.
-- `data` and `previous` are JSON kept as text: the trigger has to print them to measure them,
-- and they then reach the receiver without being parsed again.
create table rowcast.inbox (
    position bigint generated always as identity primary key,
    transaction_id xid8 not null default pg_current_xact_id(),
    occurred_at timestamptz not null default clock_timestamp(),
    store_id text collate "C" not null,
    type text collate "C" not null,
    resource text collate "C" not null,
    resource_id text collate "C",
    actor text not null,
    data text not null,
    changed text[] not null default '{}',
    previous text not null default '{}',
    table_name text,
    truncated boolean not null default false,
    actor_name text,
    -- The values of a table's number_column and name_column.
    number text,
    display_name text,
    bus_topic text collate "C",
    -- Lets a caller find the id that its event is given later.
    receipt uuid,
    -- How many flows ran in a chain to cause this event. Null means none.
    depth smallint,
    -- True for a stand-in that marks a capture fault.
    fault boolean
) with (
    autovacuum_vacuum_scale_factor = 0,
    autovacuum_vacuum_threshold = 10000,
    -- Cutting empty pages off takes an exclusive lock, which would stall writers.
    vacuum_truncate = false,
    toast.vacuum_truncate = false
);

create table rowcast.event_log (
    id text collate "C" primary key,
    transaction_id xid8 not null,
    occurred_at timestamptz not null,
    store_id text collate "C" not null,
    type text collate "C" not null,
    resource text collate "C" not null,
    resource_id text collate "C",
    actor text not null,
    data text not null,
    changed text[] not null,
    previous text not null,
    table_name text,
    truncated boolean not null,
    actor_name text,
    number text,
    display_name text,
    bus_topic text collate "C",
    receipt uuid,
    depth smallint,
    -- For an alias, the id and type of the event that it renames.
    alias_of text collate "C",
    aliased_type text collate "C"
);
-- A store's events are read by merging one range of this index for each of its event_types.
create index event_log_by_type on rowcast.event_log (store_id, type, id);
-- Keys are cut, as one too long for an index entry would block the matcher. Compare the whole key as well.
create index event_log_by_resource on rowcast.event_log (store_id, resource, left(resource_id, 200), id);
create index event_log_by_bus_topic on rowcast.event_log (store_id, bus_topic, id) where bus_topic is not null;
create index event_log_by_receipt on rowcast.event_log (receipt) where receipt is not null;

-- One row, written only by whoever holds match_lock.
create table rowcast.log_head (
    only_row boolean primary key default true check (only_row),
    last_id text collate "C" not null default '0',
    -- Rises when subscribers or aliases have changed, which tells matchers to drop their compiled routes.
    routing_version bigint not null default 0
);
insert into rowcast.log_head default values;

-- Always empty. LOCK TABLE takes no snapshot and works through a pooler, which an advisory lock can't both do.
-- Lock it `in exclusive mode`: the default mode would wait for the whole of a pg_dump.
create table rowcast.match_lock ();

-- Edits leave a row here for the matcher to collect, so that an open edit never blocks it.
create table rowcast.routing_changes (
    -- Null for a change that touches every store.
    store_id text collate "C"
);

-- Every type that a store's log has held, kept by the matcher in the transaction that appends.
create table rowcast.event_types (
    store_id text collate "C" not null,
    type text collate "C" not null,
    event_count bigint not null,
    fault_count bigint not null,
    last_event_id text collate "C" not null,
    last_occurred_at timestamptz not null,
    last_fault_at timestamptz,
    primary key (store_id, type)
) with (fillfactor = 50);

create table rowcast.event_activity (
    store_id text collate "C" not null,
    minute timestamptz not null,
    event_count bigint not null,
    primary key (store_id, minute)
);

create table rowcast.aliases (
    type text collate "C" primary key,
    topic text not null,
    -- An expression as a JSON string, or an object filter.
    filter jsonb,
    -- Set by a worker that can't compile the filter.
    disabled_reason text,
    -- Events of transactions that this snapshot shows as finished came too early. Filled by a trigger.
    start_snapshot pg_snapshot,
    start_transaction_id xid8,
    created_at timestamptz not null default now()
);
