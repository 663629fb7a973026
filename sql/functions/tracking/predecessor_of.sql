-- predecessor_of(relation) -> trackings
-- The tracking whose hidden columns `track` must keep hidden on this table: its own, or else that of the table whose
-- trigger it has copied or whose name it has taken. Null if there is none.
create or replace function rowcast.predecessor_of(relation regclass) returns rowcast.trackings
language sql stable set search_path = pg_catalog, pg_temp as $$
    select coalesce(
        rowcast.tracking_of(relation),
        (select rowcast.compiled_tracking(g.tracking_id) from rowcast.triggers_on(relation) g where g.origin = 'copied' limit 1),
        (select rowcast.tracking_in_force(t) from rowcast.trackings t where t.table_name = relation::text order by id desc limit 1))
$$;
