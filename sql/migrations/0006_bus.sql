-- The deduplication keys of recent publications. Two rows of one key can't be within five minutes of each other.
-- A constraint sees rows that a transaction's snapshot doesn't, so this holds at every isolation level.
create table rowcast.bus_keys (
    -- From rowcast.bus_key. A range of one number, as GiST compares nothing plainer without an extension.
    key numrange not null,
    held_during tstzrange not null,
    -- The receipt of the event that took the key.
    receipt uuid not null,
    exclude using gist (key with &&, held_during with &&)
) with (
    -- Cutting empty pages off takes an exclusive lock, which would stall publishers.
    vacuum_truncate = false
);
-- Lets keys expire in a database that has a publication FOR ALL TABLES.
alter table rowcast.bus_keys replica identity full;
