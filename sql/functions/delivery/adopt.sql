-- adopt() -> boolean
-- Makes a restored copy the real installation, so that sending resumes. False if it was that already.
create or replace function rowcast.adopt() returns boolean
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if not rowcast.is_restored() then
        return false;
    end if;
    lock table rowcast.match_lock in exclusive mode;

    -- Another cluster's transaction ids mean nothing here, and its workers hold nothing.
    update rowcast.subscribers set start_snapshot = null, start_transaction_id = null
    where start_snapshot is not null;
    update rowcast.aliases set start_snapshot = null, start_transaction_id = null
    where start_snapshot is not null;
    insert into rowcast.routing_changes default values;
    update rowcast.subscriber_states set lease = null, leased_until = '-infinity' where lease is not null;

    delete from rowcast.home;
    insert into rowcast.home (database_oid) select oid from pg_database where datname = current_database();
    update rowcast.home set table_oid = tableoid, row_xmin = xmin;
    return true;
end
$$;
