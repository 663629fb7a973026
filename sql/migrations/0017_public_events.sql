-- Exposures, and the public events that are made from them.

create table rowcast.exposures (
    type text collate "C" primary key,
    topic text not null,
    -- The resource that `fields` was checked against. Events of any other never match, whatever an alias becomes.
    resource text collate "C" not null,
    -- Whether it was declared on a tracked table's rows, so that the loss of that table is a fault.
    is_from_table boolean not null,
    -- An expression as a JSON string, or an object filter.
    filter jsonb,
    fields text[] not null,
    key text,
    description text,
    -- The view, by its qualified name. Migrations drop and recreate views, which changes an OID.
    lookup text,
    -- Which of `fields` come from the view. It is fixed here so that no later column can take a field's place.
    lookup_fields text[] not null default '{}',
    -- The view's columns that find its row: the table's key, and whether `store_id` must fit too.
    lookup_key text[],
    lookup_by_store boolean not null default false,
    -- Set by a worker that can't compile the filter.
    disabled_reason text,
    -- Events of transactions that this snapshot shows as finished came too early. Filled by a trigger.
    start_snapshot pg_snapshot,
    start_transaction_id xid8,
    created_at timestamptz not null default now()
);

-- A log apart from event_log, so that nothing which reads that one, in this release or an earlier one, sees these.
-- Both take their ids from log_head, so an id names one event, and a subscriber's cursor works on either.
create table rowcast.public_events (
    id text collate "C" primary key,
    store_id text collate "C" not null,
    type text collate "C" not null,
    resource_id text collate "C",
    occurred_at timestamptz not null,
    data text not null,
    changed text[] not null,
    previous text not null,
    truncated boolean not null,
    -- The next three are the source event's, and are never shown. Starts and pauses are judged by its transaction.
    -- Order and erasure go by its resource and id.
    transaction_id xid8 not null,
    source_resource text collate "C" not null,
    source_resource_id text collate "C",
    -- Kept for the one delivery that sends it. It is never listed or replayed.
    is_test boolean not null default false
);
create index public_events_by_type on rowcast.public_events (store_id, type, id) where not is_test;
-- Keys are cut, as one too long for an index entry would block the matcher. Compare the whole key as well.
create index public_events_by_resource on rowcast.public_events (store_id, left(resource_id, 200), id)
    where resource_id is not null;
-- The always-true WHERE makes this a partial index, which Postgres uses only for a query that filters on that column.
create index public_events_by_source on rowcast.public_events (store_id, source_resource, left(source_resource_id, 200))
    where source_resource is not null;
create index public_events_tests on rowcast.public_events (id) where is_test;

-- Every public type that a store has had, kept in the transaction that appends.
create table rowcast.public_event_types (
    store_id text collate "C" not null,
    type text collate "C" not null,
    event_count bigint not null,
    last_event_id text collate "C" not null,
    primary key (store_id, type)
) with (fillfactor = 50);

-- The highest id that retention has removed from the store's public events. The matcher creates stores, so it is
-- waited for first.
lock table rowcast.match_lock in exclusive mode;
alter table rowcast.stores add column public_expired_through text collate "C";

-- Public events that have no id yet: those that need a lookup, and their stores' later ones. Rows are added and
-- removed only under match_lock, so positions appear in order.
create table rowcast.lookup_queue (
    store_id text collate "C" not null,
    position bigint generated always as identity,
    type text collate "C" not null,
    occurred_at timestamptz not null,
    data text not null,
    changed text[] not null,
    previous text not null,
    truncated boolean not null,
    transaction_id xid8 not null,
    source_resource text collate "C" not null,
    source_resource_id text collate "C",
    -- False if the source was no row, such as an erasure. The view's fields are then null.
    has_row boolean not null,
    -- The source's id, if the public event may show it.
    resource_id text,
    queued_at timestamptz not null default now(),
    primary key (store_id, position)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

-- One row for each store that has used the queue.
create table rowcast.lookup_states (
    store_id text collate "C" primary key,
    -- Null exactly while the store's queue is empty. A worker claims the store by moving this ahead.
    due_at timestamptz,
    -- How many events one step takes. It is 1 while the store's lookups fail or are slow.
    batch_size integer not null default 100,
    failure_count integer not null default 0,
    error text,
    -- Whether a single event's lookup has taken about a second or more, since the queue was last empty.
    is_stalled boolean not null default false
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
create index lookup_states_due on rowcast.lookup_states (due_at) where due_at is not null;
