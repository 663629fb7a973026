-- Tables that take their store from a parent row (store_via), subscriptions to all stores, and deleting a store.

-- True if the tracking's store_column holds a foreign key to the row that gives the store, and not the store itself.
alter type rowcast.column_rules add attribute store_via boolean;

-- A foreign key between two tracked tables. Columns go by number, in the order of the parent's.
create type rowcast.parent_link as (
    child regclass,
    child_columns smallint[],
    parent regclass,
    parent_columns smallint[],
    operators oid[],
    parent_tracking_id integer
);

-- A table's place among those that store_via joins, as the catalogs have it now.
create type rowcast.family as (
    store_via boolean,
    -- The foreign keys that lead from the table to one with a store column, and that column. Null if there is a fault.
    path rowcast.parent_link[],
    store_column smallint,
    -- The foreign keys by which other tables take their store from this one.
    children rowcast.parent_link[],
    -- Why the path can't be followed, and what to do about it.
    fault text,
    cure text
);

-- The stores of parent rows that an open transaction has deleted or given another key, for the triggers of their
-- children, which fire later. Only Rowcast's owner can write here, whereas anyone could forge a setting. A row is of no
-- use once its transaction has ended, so the table is unlogged, and housekeeping deletes every row that it can see.
create unlogged table rowcast.deleted_parents (
    transaction_id xid8 not null default pg_current_xact_id(),
    key_hash bytea not null,
    store_id text collate "C" not null,
    primary key (transaction_id, key_hash)
) with (vacuum_truncate = false, toast.vacuum_truncate = false);

drop function if exists rowcast.track(
    regclass, text, text[], text[], text[], text[], text, text, text, boolean, text[], text[]);
drop function if exists rowcast.save_tracking(
    regclass, text, text[], text[], text[], text[], text, text, text, boolean, text[], text[]);
drop function if exists rowcast.snapshot_row(rowcast.trackings, regclass, rowcast.layout, anyelement);
drop function if exists rowcast.plan_backfill(regclass);

-- A subscription with a null store_id gets every store's events.
alter table rowcast.subscribers
    drop constraint subscribers_check,
    add constraint subscribers_flow_has_store check (store_id is not null or kind <> 'flow');

-- Stores that are being deleted. The cursors let a step begin where the last one ended, and not at the dead rows
-- that it left.
create table rowcast.store_deletions (
    store_id text collate "C" primary key references rowcast.stores on delete cascade,
    requested_at timestamptz not null default now(),
    after_event_id text collate "C" not null default '0',
    after_public_event_id text collate "C" not null default '0',
    after_position bigint not null default 0
);
