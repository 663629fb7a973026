-- Each subscriber's selection, once for its present period and once for each that has ended.
-- A restored copy ignores the snapshots, as another cluster's transaction ids mean nothing here.
create or replace view rowcast.routes as
select s.id, s.store_id, coalesce(s.target_kind, s.kind) as kind, s.topics,
       rowcast.as_unicode(s.filter::text)::jsonb as filter, rowcast.as_unicode(s.bus_topic) as bus_topic, s.record_topics,
       s.ordered, s.revision, case when s.from_sql then rowcast.as_unicode(s.url) end as unchecked_url,
       case when not (select rowcast.is_restored()) then period.start_snapshot::text end as start_snapshot,
       period.start_transaction_id::text, period.end_snapshot::text, period.end_transaction_id::text,
       period.id as period_id, period.is_on, period.missed_after, s.batch, s.coalesce_ms, s.is_public,
       case when s.delete_old_keys then rowcast.as_unicode(rowcast.key_columns()::text)::jsonb end as key_columns
from rowcast.subscribers s, lateral (
    select null::bigint as id, s.enabled as is_on, s.missed_after, s.start_snapshot, s.start_transaction_id,
           null::pg_snapshot as end_snapshot, null::xid8 as end_transaction_id
    union all
    select p.id, not (select rowcast.is_restored()), p.missed_after, p.start_snapshot, p.start_transaction_id,
           p.end_snapshot, p.end_transaction_id
    from rowcast.ended_periods p where p.subscriber_id = s.id
) period
where s.deleted_at is null;
