-- planned_layout(tracking) -> layout
-- layout_of, worked out when an expression is planned. Use it only in one that also holds planned_relation.
create or replace function rowcast.planned_layout(tracking rowcast.trackings) returns rowcast.layout
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select rowcast.layout_of(tracking, rowcast.tracked_relation(tracking.id))
$$;
