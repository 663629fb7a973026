-- What is tracked, with which options, and who may use the SQL interface.

-- One row for each tracked table. Its trigger, not this row, says which table that is: names change, and OIDs
-- don't survive a restore. Options hold the names that columns had when `track` was called.
create table rowcast.trackings (
    id integer generated always as identity primary key,
    -- As it was when tracked. It identifies the table only once the trigger is gone.
    table_name text not null,
    resource text collate "C" not null,
    key text[] not null,
    key_is_primary boolean not null,
    exclude text[] not null,
    redact text[] not null,
    -- True if `redact` came from the rule on names, which then covers later columns too.
    redacts_by_name boolean not null,
    ignore text[] not null,
    store_column text,
    number_column text,
    name_column text,
    strict boolean not null,
    -- Columns that are followed through renames. The nth has the statistics object rowcast_<id>_<n>.
    marked text[] not null,
    tracked_at timestamptz not null default now()
);

create table rowcast.tracked_schemas (
    schema_name text primary key,
    -- Tables that were untracked on purpose, and so are no fault.
    left_out text[] not null default '{}'
);

-- Anyone can set a custom setting, so `mute` proves itself with a hash of this key.
create table rowcast.mute_key (key uuid not null);
insert into rowcast.mute_key values (gen_random_uuid());

-- Whoever adds a subscription writes its store's row first. Unlike a lock, a write also stops a
-- repeatable-read transaction whose snapshot misses a rival's subscription.
create table rowcast.subscription_turns (store_id text collate "C" primary key);
