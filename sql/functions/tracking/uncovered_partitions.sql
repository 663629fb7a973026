-- uncovered_partitions() -> rows of (tracking_id, relation, partition, fault)
-- The partitions that have no TRUNCATE trigger. Postgres gives a new partition only its table's row triggers.
create or replace function rowcast.uncovered_partitions()
returns table (tracking_id integer, relation regclass, partition regclass, fault text)
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
    select t.id, r, m.target, format('%s has no TRUNCATE trigger, so truncating it would record nothing', m.target)
    from rowcast.trackings t, rowcast.tracked_relation(t.id) r, rowcast.missing_triggers(t.id, r) m
    where m.target <> r and not m.for_rows and not m.disabled
$$;
