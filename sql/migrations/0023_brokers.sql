-- Targets that are brokers. Such a subscription's `url` is empty.

alter table rowcast.subscribers
    -- The registry of kinds decides which exist, so that a new kind needs no migration.
    drop constraint subscribers_target_kind_check,
    -- The name of a ROWCAST_CONNECTION_* setting. The URL itself is never stored.
    add column connection text,
    add column topic text,
    add column max_length bigint;
