-- table_writes(tracking, relation, verbs, after, until, store) -> rows of (place, store_id, verb, ...)
-- A table's events with those verbs that occurred by a time, from the log and the inbox, in no order. `place` orders them:
-- it is the id, or for an unmatched event a text that sorts after every id. A null store stands for all.
create or replace function rowcast.table_writes(
    tracking rowcast.trackings, relation regclass, verbs text[], after text, until timestamptz, store text
) returns table (
    place text, transaction_id xid8, occurred_at timestamptz, store_id text, verb text, resource_id text,
    data text, previous text, changed text[], truncated boolean)
language sql stable set search_path = pg_catalog, pg_temp as $$
    with wanted as (
        select array(select tracking.resource || '.' || unnest(verbs)) as types,
               -- Events keep the name that their table had, so it counts only where tables share a resource.
               case when (select count(*) from rowcast.trackings t where t.resource = tracking.resource) > 1
                    then array[tracking.table_name, relation::text] end as table_names
    )
    select e.place, e.transaction_id, e.occurred_at, e.store_id, split_part(e.type, '.', 2), e.resource_id,
           e.data, e.previous, e.changed, e.truncated
    from wanted, lateral (
        select l.id, l.transaction_id, l.occurred_at, l.store_id, l.type, l.resource_id, l.data, l.previous, l.changed,
               l.truncated, l.table_name
        from rowcast.event_types kind join rowcast.event_log l on (l.store_id, l.type) = (kind.store_id, kind.type)
        where kind.type = any (wanted.types) and kind.store_id = coalesce(store, kind.store_id) and l.alias_of is null
          and l.id > after
        union all
        select 'unmatched ' || lpad(i.position::text, 19, '0'), i.transaction_id, i.occurred_at, i.store_id, i.type,
               i.resource_id, i.data, i.previous, i.changed, i.truncated, i.table_name
        from rowcast.inbox i
        where i.type = any (wanted.types) and i.store_id = coalesce(store, i.store_id)
    ) e (place)
    where e.place collate "C" > after and e.occurred_at <= until
      and e.table_name = any (coalesce(wanted.table_names, array[e.table_name]))
$$;
