-- row_key(table_name, resource_id, is_truncation) -> bigint
-- A number for the row that an event is about, by which the matcher keeps one row's events in order.
-- The bits above the lowest 40 stand for the table. The lowest 40 are 0 for no particular row, and 1 for all rows.
-- Two rows that share a number by chance are only kept in order needlessly.
create or replace function rowcast.row_key(table_name text, resource_id text, is_truncation boolean) returns bigint
language sql immutable as $$
    select coalesce((hashtextextended(table_name, 0) << 40) | case
        when is_truncation then 1
        else coalesce(hashtextextended(resource_id, 0) & 1099511627775 | 2, 0) end, 0)
$$;
