-- take_bus_key(key, receipt) -> boolean
-- Takes a deduplication key for five minutes, or gives false if it is taken.
-- It waits for an open transaction that has the key, as that one may yet roll back.
create or replace function rowcast.take_bus_key(key numrange, receipt uuid) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    moment constant timestamptz := clock_timestamp();
    held_during constant tstzrange := tstzrange(moment, moment + interval '5 minutes');
    hint text;
begin
    -- An exception block that writes costs a subtransaction id, so only those who need one get it.
    if current_setting('transaction_isolation') = 'read committed' then
        insert into rowcast.bus_keys values (key, held_during, receipt) on conflict do nothing;
        return found;
    end if;
    begin
        insert into rowcast.bus_keys values (key, held_during, receipt) on conflict do nothing;
        return found;
    exception when serialization_failure then
        -- With no hint, the key was taken after this transaction's snapshot. A true anomaly hints at retrying.
        get stacked diagnostics hint = pg_exception_hint;
        if hint <> '' then
            raise;
        end if;
        return false;
    end;
end
$$;
