-- Whoever receives events, and what is owed to them.

-- Subscriptions, flows and Python functions share one table, as they are matched, queued and retried alike.
create table rowcast.subscribers (
    id text collate "C" primary key,
    kind text not null check (kind in ('subscription', 'flow', 'function')),
    -- Null for a function that serves every store.
    store_id text collate "C" references rowcast.stores check (store_id is not null or kind = 'function'),
    name text not null,
    topics text[] not null,
    -- An expression as a JSON string, or an object filter.
    filter jsonb,
    bus_topic text collate "C",
    -- Made through the v1 routes, where `record.<verb>` stands for any tracked table.
    record_topics boolean not null default false,
    -- Saved by SQL, which can't apply the outbound policy, so a worker checks the URL when it loads it.
    from_sql boolean not null default false,
    enabled boolean not null default true,
    disabled_reason text,

    target_kind text check (target_kind in ('webhook', 'agent')),
    url text check ((url is not null) = (kind = 'subscription')),
    bearer text,
    format text not null default 'cloudevents' check (format in ('cloudevents', 'changes')),
    headers jsonb not null default '{}',
    -- Three UUIDs hold 366 random bits, and need no extension.
    secret text not null default encode(
        sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'hex'),
    previous_secret text,
    previous_secret_until timestamptz,
    -- A flow's actions.
    actions jsonb,

    ordered boolean not null default false,
    max_concurrency integer not null default 32,
    rate_limit double precision,
    -- Attempts in all. Null means one more than the retry schedule has delays.
    retries integer,
    retry_strategy text not null default 'schedule' check (retry_strategy in ('schedule', 'exponential')),
    retry_max_delay_ms bigint,
    timeout_ms integer not null default 10000,

    -- The next four are kept by a trigger.
    -- Events of transactions that this snapshot shows as finished came too early.
    start_snapshot pg_snapshot,
    start_transaction_id xid8,
    -- Set while switched off or catching up: the log after this id has yet to be matched.
    -- Clearing it in the update that re-enables skips what was missed; keeping it catches up.
    missed_after text collate "C",
    revision bigint not null default 0,

    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    -- Setting this deletes: the row stays, without its credentials, for as long as its deliveries do.
    deleted_at timestamptz
);
create index subscribers_by_store on rowcast.subscribers (store_id, kind, name);
create unique index subscribers_one_function_a_name on rowcast.subscribers (name)
    where kind = 'function' and deleted_at is null;
create index subscribers_deleted on rowcast.subscribers (id) where deleted_at is not null;
create index subscribers_catching_up on rowcast.subscribers (id) where enabled and missed_after is not null;

-- What changes with every batch of deliveries, apart from the settings so that neither blocks the other.
create table rowcast.subscriber_states (
    subscriber_id text collate "C" primary key references rowcast.subscribers on delete cascade,
    -- One job serves a subscriber at a time, which is what makes its limits and order hold across workers.
    lease uuid,
    leased_until timestamptz not null default '-infinity',
    -- Nothing is sent before this: Retry-After, the next probe, or the rate limit.
    resume_at timestamptz not null default '-infinity',
    failure_count integer not null default 0,
    failing_since timestamptz,
    -- The last distinct events, up to five, that met an outage in a row.
    outage_events text[] not null default '{}',
    probe_count integer not null default 0,
    -- Rises when somebody clears the five fields above, so that a running job doesn't write its own back.
    reset_count bigint not null default 0,
    last_delivery_at timestamptz,
    last_status integer,
    last_error text,
    delivered_count bigint not null default 0,
    failed_attempt_count bigint not null default 0,
    dead_letter_count bigint not null default 0
) with (fillfactor = 50);

-- The truth about what is owed. Jobs are only wake-ups.
-- The newest attempt lies in columns and older ones in `earlier_attempts`, so that most deliveries cost one row.
create table rowcast.pending_deliveries (
    id text collate "C" primary key,
    subscriber_id text collate "C" not null,
    store_id text collate "C" not null,
    event_id text collate "C" not null,
    event_type text collate "C" not null,
    created_at timestamptz not null default now(),
    -- Null while it waits for an earlier delivery with its ordering key.
    next_attempt_at timestamptz default now(),
    attempt integer not null default 0,
    last_attempt_at timestamptz,
    response_status integer,
    error text,
    duration_ms integer,
    response_body text,
    -- Why a run failed, in words.
    error_detail text,
    -- [{at, responseStatus, error, durationMs}], oldest first.
    earlier_attempts jsonb,
    -- How far a run has come through its actions.
    progress jsonb,
    ordering_key text collate "C",
    -- A manual retry waits for no earlier delivery.
    out_of_order boolean not null default false
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
-- To a planner that last saw the table empty, walking a whole index costs no more than a probe of the right one.
-- A condition that every row meets keeps an index from queries that don't compare its first column.
create index pending_deliveries_due on rowcast.pending_deliveries (subscriber_id, next_attempt_at, id)
    where subscriber_id is not null;
create index pending_deliveries_by_event on rowcast.pending_deliveries (event_id) where event_id is not null;
create index pending_deliveries_in_order on rowcast.pending_deliveries (subscriber_id, ordering_key, event_id)
    where ordering_key is not null;

create table rowcast.finished_deliveries (
    id text collate "C" primary key,
    subscriber_id text collate "C" not null,
    store_id text collate "C" not null,
    event_id text collate "C" not null,
    event_type text collate "C" not null,
    created_at timestamptz not null,
    finished_at timestamptz not null default now(),
    status text not null,
    attempt integer not null,
    last_attempt_at timestamptz,
    response_status integer,
    error text,
    duration_ms integer,
    response_body text,
    error_detail text,
    earlier_attempts jsonb,
    progress jsonb
);
-- A store's deliveries are read by merging one range for each of its subscribers.
create index finished_deliveries_by_subscriber on rowcast.finished_deliveries (subscriber_id, id)
    where subscriber_id is not null;
create index finished_deliveries_by_event on rowcast.finished_deliveries (event_id);
create index finished_deliveries_dead on rowcast.finished_deliveries (subscriber_id, id)
    where subscriber_id is not null and status = 'failed';

create table rowcast.delivery_activity (
    subscriber_id text collate "C" not null,
    store_id text collate "C" not null,
    minute timestamptz not null,
    delivered_count bigint not null,
    failed_attempt_count bigint not null,
    dead_letter_count bigint not null,
    -- From the write to the end of the successful attempt, over the minute's delivered events.
    lag_ms_sum double precision not null,
    lag_ms_max double precision not null,
    primary key (store_id, minute, subscriber_id)
);

-- Ranges of the log that the matcher has yet to go over again for one subscriber.
create table rowcast.replays (
    id bigint generated always as identity primary key,
    subscriber_id text collate "C" not null references rowcast.subscribers on delete cascade,
    -- Exclusive, and moved on with each batch.
    after_id text collate "C" not null,
    -- Exclusive.
    before_id text collate "C" not null,
    occurred_from timestamptz,
    occurred_before timestamptz,
    only_missing boolean not null default false,
    -- A replay covers what had committed when it was asked for: the log through one id, and the inbox through
    -- one position, as far as the snapshot saw it. Later events are matched in the usual way.
    log_through text collate "C",
    inbox_through bigint,
    snapshot pg_snapshot not null default pg_current_snapshot()
);

-- Values for {{secrets.NAME}} in headers.
create table rowcast.secrets (
    store_id text collate "C" not null references rowcast.stores,
    name text collate "C" not null,
    value text not null,
    updated_at timestamptz not null default now(),
    primary key (store_id, name)
);
