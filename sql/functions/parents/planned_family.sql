-- planned_family(tracking) -> family
-- family_of, worked out when an expression is planned (see planned_relation). It is null on any error, which would
-- otherwise fail the write.
create or replace function rowcast.planned_family(tracking rowcast.trackings) returns rowcast.family
language plpgsql immutable set search_path = pg_catalog, pg_temp as $$
begin
    return rowcast.family_of(tracking, rowcast.tracked_relation(tracking.id));
exception when others then
    return null;
end
$$;
