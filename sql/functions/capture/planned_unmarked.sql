-- planned_unmarked(tracking) -> text
-- unmarked_columns, worked out when an expression is planned. Use it only in one that also holds planned_relation.
create or replace function rowcast.planned_unmarked(tracking rowcast.trackings) returns text
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select rowcast.unmarked_columns(tracking, rowcast.tracked_relation(tracking.id))
$$;
