-- For ETags, idempotency keys and the metrics' totals.

-- The ETag is made from this. Each statement that edits a subscription or flow for a user adds one to it.
-- Rowcast's own changes, such as disabling a subscription or re-encrypting its secrets, leave it alone.
alter table rowcast.subscribers add column edit_count bigint not null default 0;

create table rowcast.idempotency_keys (
    -- SHA-256 of the key together with its token, store and route.
    key_hash bytea primary key,
    -- An HMAC of the body under the key, which is not stored. A plain hash would let whoever has a dump
    -- test guesses at a secret or a personal detail in the body.
    body_digest bytea not null,
    object_id text collate "C" not null,
    expires_at timestamptz not null
);
create index idempotency_keys_by_expiry on rowcast.idempotency_keys (expires_at);

-- The counts of subscribers whose rows are gone. Without them the totals in the metrics would fall, which
-- Prometheus takes for a restart from zero, and so for a burst as large as the whole total.
create table rowcast.removed_subscriber_counts (
    only_row boolean primary key default true check (only_row),
    delivered_count bigint not null,
    failed_attempt_count bigint not null,
    dead_letter_count bigint not null
);
