-- history_start(tracking, relation, at, store) -> text
-- The place in the log after which the events give all of a table's rows at that time: that of the last TRUNCATE, or
-- the start of the last whole backfill, or else the log's own start. It raises if retention has removed any of them.
create or replace function rowcast.history_start(tracking rowcast.trackings, relation regclass, at timestamptz, store text)
returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    -- A TRUNCATE empties the table for every store, whichever its event went to.
    start constant text collate "C" := greatest(
        '0',
        (select max(w.place collate "C") from rowcast.table_writes(tracking, relation, '{truncated}', '0', at, null) w
         where w.data = '{}'),
        (select max(run.started_after collate "C")
         from rowcast.backfills b, jsonb_to_recordset(b.finished_runs) run (started_after text, finished_at timestamptz)
         where b.relation = history_start.relation and run.finished_at <= at));
begin
    if exists (
        select from rowcast.stores s join rowcast.event_types kind on kind.store_id = s.id
        where s.expired_through > start and s.id = coalesce(store, s.id)
          and kind.type = any (array(select tracking.resource || '.' || unnest('{created,updated,deleted,snapshot}'::text[])))
          and kind.event_count > (select count(*) from rowcast.event_log e where (e.store_id, e.type) = (kind.store_id, kind.type))
    ) then
        raise data_exception using
            message = format('Retention has removed events of %s, and the log holds no whole backfill of it by %s', relation, at),
            hint = format('After `rowcast backfill %s --restart`, the times from then on can be read.', relation);
    end if;
    return start;
end
$$;
