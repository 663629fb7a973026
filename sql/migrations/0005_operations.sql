-- What the operator's tools keep.

-- Where this installation lives. A logical restore or a template copy changes at least one of the three
-- values. Promotion, pg_upgrade, VACUUM FREEZE and VACUUM FULL change none.
-- No migration may update or rewrite this table, as that would give its row another xmin.
create table rowcast.home (
    only_row boolean primary key default true check (only_row),
    database_oid oid not null,
    table_oid oid,
    row_xmin xid
);
-- The update copies the id that the insert was really written under, which inside a savepoint is not
-- pg_current_xact_id(). One block keeps both under the same id, however another tool runs this file.
do $$
begin
    insert into rowcast.home (database_oid)
    select oid from pg_catalog.pg_database where datname = pg_catalog.current_database();
    update rowcast.home set table_oid = tableoid, row_xmin = xmin;
end
$$;

-- Up to this event, the lack of a delivery record no longer shows that the event was not delivered.
create table rowcast.expired_deliveries (
    subscriber_id text collate "C" primary key references rowcast.subscribers on delete cascade,
    through_event_id text collate "C" not null
);

-- How far the backfill of each table has come. It moves in the transaction that records the snapshots.
create table rowcast.backfills (
    relation regclass primary key,
    -- The columns that it walks the table by, and their values in the last row read.
    key text[] not null,
    last_key text[],
    row_count bigint not null default 0,
    finished_at timestamptz
);

-- A publication FOR ALL TABLES takes in Rowcast's too, and Postgres then refuses to delete from one that has no key.
alter table rowcast.routing_changes replica identity full;
alter table rowcast.later_secrets replica identity full;
