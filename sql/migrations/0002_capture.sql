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
    tracked_at timestamptz not null default now()
);

-- Columns that the rule on names caught after `track`. Only the table's owner could mark them, so they are followed
-- by number, and after a restore, which changes OIDs and numbers, by name. It has no key, so writers never wait on it.
create table rowcast.later_secrets (
    tracking_id integer not null,
    column_name text not null,
    table_oid oid not null,
    column_number smallint not null
);

-- A tracking's options applied to its table as it is now, with columns under their present names.
create type rowcast.layout as (
    table_name text,
    resource text,
    -- What `data` holds, sorted by code point.
    fields text[],
    key text[],
    -- Excluded and virtual columns.
    omitted text[],
    redacted text[],
    ignored text[],
    -- Empty, and so no column's name, if the table has lost its store column.
    store_column text,
    number_column text,
    name_column text,
    -- SET clauses for those settings that can change the JSON of these columns.
    settings text[]
);

-- The part of an inbox row that depends on the table's row.
create type rowcast.row_event as (
    store_id text,
    verb text,
    resource_id text,
    data text,
    previous text,
    changed text[],
    truncated boolean,
    number text,
    display_name text,
    fault boolean
);

create table rowcast.tracked_schemas (
    schema_name text primary key,
    -- Tables that were untracked on purpose, and so are no fault.
    left_out text[] not null default '{}'
);

-- Anyone can set a custom setting, so `mute` proves itself with a hash of this key.
create table rowcast.mute_key (key uuid not null);
insert into rowcast.mute_key values (gen_random_uuid());

-- Whoever adds a subscription or a flow writes its store's row first. Unlike a lock, a write also stops a
-- repeatable-read transaction whose snapshot misses what a rival added.
create table rowcast.subscriber_turns (store_id text collate "C" primary key);

-- Always empty. A role's privilege on one of these columns records that it was given that level. Unlike a row
-- with its name, that follows the role through a rename and goes when the role does.
create table rowcast.access_levels (read boolean, emit boolean, admin boolean);
