-- tracking_id_on(relation) -> integer
-- The id of the tracking whose own trigger is on this table, or null. It needs no row of rowcast.trackings.
create or replace function rowcast.tracking_id_on(relation regclass) returns integer
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return (
        select min(id)
        from pg_trigger g, cast(substring(g.tgfoid::regproc::text from '^"?rowcast"?[.]"?capture_([0-9]{1,9})"?$') as integer) id
        where g.tgrelid = relation and g.tgtype & 1 = 1 and not g.tgisinternal and rowcast.tracked_relation(id) = relation);
end
$$;
