-- planned_relation(tracking_id) -> regclass
-- tracked_relation, declared immutable so that the planner calls it once and keeps the result as a constant.
-- Postgres discards a plan that holds a table's OID whenever that table is altered. So the other planned_* functions
-- in the same expression run again after any DDL on the table, and cost nothing in between.
create or replace function rowcast.planned_relation(tracking_id integer) returns regclass
language sql immutable set search_path = pg_catalog, pg_temp as $$
    select rowcast.tracked_relation(tracking_id)
$$;
