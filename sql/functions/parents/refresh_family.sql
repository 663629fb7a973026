-- refresh_family(relation) -> void
-- After a table has been tracked or untracked: regenerates its trigger function and those of its parents and
-- descendants, and warns of each descendant that can no longer find its store. It takes no lock on their tables.
create or replace function rowcast.refresh_family(relation regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    own constant rowcast.trackings := rowcast.compiled_tracking(rowcast.tracking_id_on(relation));
    relative record;
    problem record;
begin
    for relative in
        with recursive descendants (id, target) as (
            select tracking_id, child from rowcast.child_tables(relation)
            union select c.tracking_id, c.child from descendants d, rowcast.child_tables(d.target) c
        ), others (id, target) as (
            table descendants
            union select parent_tracking_id, parent from rowcast.links_from(own, relation)
            where parent_tracking_id is not null and (rowcast.column_rules_of(own.id)).store_via)
        table others
        union select own.id, relation where own.id is not null and exists (table others)
        order by id
    loop
        -- The row lock keeps a worker from replacing the function at the same time.
        perform from rowcast.trackings where id = relative.id for update;
        perform rowcast.compile_capture(rowcast.compiled_tracking(relative.id), relative.target);
        for problem in select * from rowcast.family_faults(rowcast.compiled_tracking(relative.id), relative.target) loop
            raise warning 'Events of % go to the store unassigned. %', relative.target, problem.fault using hint = problem.cure;
        end loop;
    end loop;
end
$$;
