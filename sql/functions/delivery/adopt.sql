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
    update rowcast.exposures set start_snapshot = null, start_transaction_id = null
    where start_snapshot is not null;
    -- A period's start and end are snapshots too, so it can't be matched here. Whatever a subscriber was still to
    -- catch up on in those periods is added to its present catch-up.
    update rowcast.subscribers s set missed_after = least(s.missed_after, owed.missed_after)
    from (select subscriber_id, min(missed_after) as missed_after from rowcast.ended_periods group by 1) owed
    where s.id = owed.subscriber_id;
    delete from rowcast.ended_periods;
    delete from rowcast.change_feed;
    insert into rowcast.change_feed (kind) values ('routes');
    delete from rowcast.dispatchers;

    delete from rowcast.home;
    insert into rowcast.home (database_oid) select oid from pg_database where datname = current_database();
    update rowcast.home set table_oid = tableoid, row_xmin = xmin;
    return true;
end
$$;
