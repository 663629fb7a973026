-- owed_subscribers() -> setof text
-- The subscribers with a pending delivery. It hops through the index, so a backlog of any size costs one probe.
create or replace function rowcast.owed_subscribers() returns setof text
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
begin
    return query
    with recursive owed (id) as (
        (select subscriber_id from rowcast.pending_deliveries where subscriber_id > '' order by subscriber_id limit 1)
        union all
        select (select subscriber_id from rowcast.pending_deliveries where subscriber_id > owed.id
                order by subscriber_id limit 1)
        from owed where owed.id is not null
    )
    select id from owed where id is not null;
end
$$;
