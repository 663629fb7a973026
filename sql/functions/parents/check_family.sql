-- check_family(relation) -> void
-- The last step of `track`, once the table's triggers exist: refuses a store_via that can't be followed, and brings the
-- trigger functions of its parents and descendants up to date.
create or replace function rowcast.check_family(relation regclass) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    problem record;
begin
    perform rowcast.check_owner(relation, session_user);
    select string_agg(fault, '. ') as faults, string_agg(cure, '; ') as cures into problem
    from rowcast.family_faults(rowcast.compiled_tracking(rowcast.tracking_id_on(relation)), relation);
    if problem.faults is not null then
        perform rowcast.refuse('store_via', problem.faults, problem.cures);
    end if;
    perform rowcast.refresh_family(relation);
end
$$;
