-- untrack(relation) -> boolean
-- Stops recording the table's writes, and says whether it was tracked. Its past events stay.
create or replace function rowcast.untrack(relation regclass) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '2s' as $$
declare
    was_tracked boolean;
    statement text;
begin
    perform rowcast.check_owner(relation, current_user);
    was_tracked := rowcast.remove_tracking(relation, null);
    foreach statement in array rowcast.stray_trigger_statements(relation) loop
        execute statement;
        was_tracked := true;
    end loop;
    return was_tracked;
end
$$;

-- The same by name, which also works for a table that has been dropped. The caller's search_path finds the table.
create or replace function rowcast.untrack(relation text) returns boolean
language plpgsql strict as $$
begin
    if pg_catalog.to_regclass(relation) is null then
        return rowcast.remove_tracking(null, relation);
    end if;
    return rowcast.untrack(pg_catalog.to_regclass(relation));
end
$$;
