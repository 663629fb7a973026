-- Counts the events that were lost, keeps pg_repack from making the database look restored, and drops capture's
-- outdated functions.

-- A sequence can count on a full disk, as it needs no new page, and no rollback undoes the count.
create sequence rowcast.lost_events;

-- The count as it stood at the last `rowcast doctor --acknowledge`. There is no row before the first.
create table rowcast.acknowledged_losses (
    only_row boolean primary key default true check (only_row),
    lost_events bigint not null
);

-- pg_repack copies rows, which would give this table's row another xmin. It skips tables that have no unique
-- index, so an exclusion constraint takes over the primary key's job. None of these changes rewrites the table.
alter table rowcast.home drop constraint home_pkey, add exclude (only_row with =), replica identity full;

-- These get other arguments or results.
drop function if exists
    rowcast.cut_json(jsonb, integer, integer, integer, integer),
    rowcast.row_json(anyelement, rowcast.layout),
    rowcast.column_json(anyelement, text[]),
    rowcast.code_to_read_update(rowcast.layout, regclass),
    rowcast.code_to_read_insert_or_delete(rowcast.layout, regclass);
