-- name: forget_dead_workers
select rowcast.forget_dead_workers()

-- name: drop_passed_subscriber_snapshots
update rowcast.subscribers set start_snapshot = null, start_transaction_id = null
where id in (
    select id from rowcast.subscribers
    where start_snapshot is not null and missed_after is null
      and greatest(pg_snapshot_xmax(start_snapshot), start_transaction_id) < %(oldest)s::xid8
    for no key update skip locked)

-- name: drop_passed_alias_snapshots
update rowcast.aliases set start_snapshot = null, start_transaction_id = null
where type in (
    select type from rowcast.aliases
    where greatest(pg_snapshot_xmax(start_snapshot), start_transaction_id) < %(oldest)s::xid8
    for update skip locked)

-- name: drop_passed_exposure_snapshots
update rowcast.exposures set start_snapshot = null, start_transaction_id = null
where type in (
    select type from rowcast.exposures
    where greatest(pg_snapshot_xmax(start_snapshot), start_transaction_id) < %(oldest)s::xid8
    for update skip locked)

-- name: drop_passed_periods
delete from rowcast.ended_periods
where id in (
    select id from rowcast.ended_periods
    where missed_after is null and pg_snapshot_xmax(end_snapshot) < %(oldest)s::xid8
    for update skip locked)

-- name: trim_change_feed
-- A row's age counts from when it was first seen here, as its transaction may have been open for long.
with removed as (
    delete from rowcast.change_feed where abs(extract(epoch from now() - noticed_at)) > %(seconds)s
)
update rowcast.change_feed set noticed_at = now() where noticed_at is null

-- name: oldest_unmatched_transaction
-- Every committed transaction below this has left the inbox and the lookup queue. With a backlog there is no cheap
-- answer, so none.
select case when count(*) < 1000
       then least(min(transaction_id::text::numeric), pg_snapshot_xmax(pg_current_snapshot())::text::numeric)::text end
from ((select transaction_id from rowcast.inbox order by position limit 1000)
      union all
      (select transaction_id from rowcast.lookup_queue order by store_id, position limit 1000)) waiting

-- name: refresh_captures
-- Each table has its own transaction, so that `track` never waits for a pass over all of them.
do $$
declare
    tracking_id integer;
begin
    foreach tracking_id in array array(select id from rowcast.trackings order by id) loop
        perform rowcast.refresh_capture(tracking_id);
        commit;
    end loop;
    perform rowcast.cover_partitions();
end
$$

-- name: forget_deleted_parents
-- Only the rows of transactions that have ended are visible here.
delete from rowcast.deleted_parents
where ctid = any (array(select ctid from rowcast.deleted_parents limit %(step)s for update skip locked))

-- name: forget_log_gaps
-- `undo` refuses these transactions anyway, once retention has come this far in any store.
delete from rowcast.log_gaps
where id = any (array(
    select id from rowcast.log_gaps where place < (select max(expired_through) from rowcast.stores)
    limit %(step)s for update skip locked))

-- name: create_missing_stores
select rowcast.create_store_without_waiting(store_id)
from (select distinct store_id from rowcast.event_types except select id from rowcast.stores) missing

-- name: release_stranded_deliveries
-- An ordered delivery is set aside until the one ahead of it ends. If that one was erased or given up at the same
-- instant, nothing else would make it due again.
select rowcast.release_next_in_order(owed.id, array(
    select distinct ordering_key from rowcast.pending_deliveries
    where subscriber_id = owed.id and next_attempt_at is null))
from rowcast.owed_subscribers() owed (id)

-- name: unmerge_stranded_deliveries
-- A merged delivery ends with the one that it was merged into. If that one alone was erased, it is sent by itself.
update rowcast.pending_deliveries set merged_into = null, next_attempt_at = created_at
where id = any (array(
    select p.id from rowcast.owed_subscribers() owed (id),
    lateral (select id, merged_into from rowcast.pending_deliveries
             where subscriber_id = owed.id and next_attempt_at is null offset 0) p
    where p.merged_into is not null and (select id from rowcast.pending_deliveries where id = p.merged_into) is null))
