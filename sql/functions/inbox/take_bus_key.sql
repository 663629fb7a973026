-- take_bus_key(key, receipt) -> boolean
-- Reserves a deduplication key for five minutes, or returns false if it is already reserved.
-- If an open transaction has reserved it, this waits, as that transaction may still roll back.
create or replace function rowcast.take_bus_key(key numrange, receipt uuid) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    moment constant timestamptz := clock_timestamp();
    held_during constant tstzrange := tstzrange(moment, moment + interval '5 minutes');
    hint text;
begin
    -- An exception block that writes costs a subtransaction id, and read committed doesn't need one.
    if current_setting('transaction_isolation') = 'read committed' then
        insert into rowcast.bus_keys values (key, held_during, receipt) on conflict do nothing;
        return found;
    end if;
    begin
        insert into rowcast.bus_keys values (key, held_during, receipt) on conflict do nothing;
        return found;
    exception when serialization_failure then
        -- A real serialization anomaly comes with a hint to retry. Without one, the error means that another
        -- transaction reserved the key after this one's snapshot.
        get stacked diagnostics hint = pg_exception_hint;
        if hint <> '' then
            raise;
        end if;
        return false;
    end;
end
$$;
