-- planned_layout(tracking) -> layout
-- layout_of, declared immutable so that it runs only when an expression is planned. The expression must also call
-- planned_relation, or it would not be planned again after DDL.
create or replace function rowcast.planned_layout(tracking rowcast.trackings) returns rowcast.layout
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select rowcast.layout_of(tracking, rowcast.tracked_relation(tracking.id))
$$;
