-- last_writes(tracking, relation, layout, after, at, store) -> rows of (place, occurred_at, store_id, data, is_cut)
-- For each row that a table held at that time, the event with its values. Events whose key can't be read come too, as cut.
--
-- An event removes one version of a row, adds one, or both. A key's last event is usually the answer. But within one
-- transaction, a statement can swap keys, and a trigger's write can be recorded before the write that it followed
-- (see docs/guarantees.md). So the versions that a key's last transaction added and removed are counted against each other.
create or replace function rowcast.last_writes(
    tracking rowcast.trackings, relation regclass, layout rowcast.layout, after text, at timestamptz, store text
) returns table (place text, occurred_at timestamptz, store_id text, data jsonb, is_cut boolean)
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
    with versions as materialized (
        select w.place collate "C", w.transaction_id, w.occurred_at, w.store_id, w.truncated, w.verb, v.sign,
               case when v.sign > 0 then parsed.data end as data,
               jsonb_hash_extended(v.fields - layout.ignored, 0) as content,
               -- A key that is not the primary one may repeat in another store.
               case when not tracking.key_is_primary and options.by_store then w.store_id end as scope,
               -- A cut event's `resource_id` is whole, but is the key that the row had afterwards.
               case when not w.truncated or (v.sign < 0 and w.changed && layout.key) then rowcast.key_in(v.fields, layout.key)
                    when cardinality(layout.key) = 1 then to_jsonb(w.resource_id)
                    when starts_with(w.resource_id, '[') then w.resource_id::jsonb end as key
        from rowcast.has_store_column(tracking) options (by_store),
             rowcast.table_writes(
                 tracking, relation, '{created,updated,deleted,snapshot}', after, at, case when options.by_store then store end) w,
             lateral (select w.data::jsonb offset 0) parsed (data),
             lateral (
                 select 1, parsed.data where w.verb <> 'deleted'
                 union all
                 select -1, (parsed.data - w.changed) || w.previous::jsonb where w.verb in ('updated', 'deleted')
             ) v (sign, fields)
    ), placed as (
        select *, last_value(transaction_id) over life = transaction_id as is_in_last_transaction,
               last_value(sign) over life as last_sign,
               -- The rows with this key, by all its events. It had one already if the first is a removal or a snapshot.
               sum(case verb when 'snapshot' then 0 else sign end) over life
                   + first_value((sign < 0 or verb = 'snapshot')::integer) over life as row_count
        from versions where key is not null
        window life as (partition by scope, key order by place, sign rows between unbounded preceding and unbounded following)
    ), counted as (
        select *, sum(sign) over (partition by scope, key) as growth,
               sum(sign) over (partition by scope, key, content) > 0 as remains
        from placed where is_in_last_transaction
    ), chosen as (
        select distinct on (scope, key) * from counted
        where sign > 0 and (growth > 0 or (growth = 0 and (last_sign > 0 or row_count > 0)))
        order by scope, key, remains desc, place desc
    )
    select place, occurred_at, store_id, data, truncated from chosen where store_id = coalesce(store, store_id)
    union all
    select place, occurred_at, store_id, null, true from versions where key is null and store_id = coalesce(store, store_id)
$$;
