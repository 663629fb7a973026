-- cover_partitions() -> integer
-- Gives new partitions their TRUNCATE triggers, where the caller may, and returns how many it covered.
--
-- Making a trigger blocks writes to its partition until the commit. So this waits only briefly for each lock, and
-- leaves the rest for the next call after a moment. The random order keeps a busy partition from holding up the others.
create or replace function rowcast.cover_partitions() returns integer
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '50ms' as $$
declare
    uncovered record;
    deadline timestamptz;
    covered integer := 0;
begin
    for uncovered in
        select * from rowcast.uncovered_partitions() where has_table_privilege(partition, 'trigger') order by random()
    loop
        deadline := coalesce(deadline, clock_timestamp() + interval '200ms');
        exit when clock_timestamp() > deadline;
        begin
            execute rowcast.trigger_statement(uncovered.tracking_id, uncovered.relation, uncovered.partition, false, false);
            covered := covered + 1;
        exception when lock_not_available or insufficient_privilege
            -- Another session may have covered or dropped the partition, or untracked its table, in the meantime.
            or duplicate_object or undefined_table or undefined_function or syntax_error
        then
            null;
        end;
    end loop;
    return covered;
end
$$;
