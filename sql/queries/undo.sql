-- name: begin
-- The wait for a lock is well under Postgres's one-second deadlock timeout, so that in a deadlock the undo gives up
-- before a writer is aborted. With row security off, a policy raises an error instead of hiding rows.
select set_config('lock_timeout', '200ms', true), set_config('row_security', 'off', true),
       set_config('lc_monetary', 'C', true), set_config('jit', 'off', true),
       rowcast.set_context(jsonb_build_object('undoOf', %(transaction_id)s::text))

-- name: extent
-- One statement reads both tables, so the matcher can't move events between the two counts.
select count(*) as event_count, coalesce(sum(octet_length(data) + octet_length(previous)), 0) as byte_count,
       min(id) as first_id, max(occurred_at) as last_occurred_at,
       (select count(*) from rowcast.inbox where transaction_id = %(transaction_id)s::xid8) as unmatched_count,
       current_setting('track_counts')::boolean as counts_writes
from rowcast.event_log
where transaction_id = %(transaction_id)s::xid8 and table_name is not null and alias_of is null
  and split_part(type, '.', 2) <> 'snapshot'

-- name: gaps
-- Release 1.0 did not note the transactions from which it erased events.
select greatest((select max(expired_through) from rowcast.stores),
                (select max(place) from rowcast.log_gaps where transaction_id is null)) as expired_through,
       exists (select from rowcast.log_gaps where transaction_id = %(transaction_id)s::xid8) as has_removals,
       exists (
           select from rowcast.event_types kind, lateral (
               select occurred_at from rowcast.event_log e
               where (e.store_id, e.type) = (kind.store_id, kind.type) and e.id > %(first_id)s order by e.id limit 1) erasure
           where kind.type like '%%.erased' and kind.last_event_id > %(first_id)s
             and erasure.occurred_at < (select applied_at from rowcast.migrations where starts_with(name, '0025'))
       ) as has_unnoted_erasures,
       (rowcast.lost_event_counts()).unacknowledged > 0 as has_losses

-- name: events
-- The log's events of a transaction, or with a null id the inbox's events of the present one. A table is recognized by
-- its name, now or when it was tracked. A resource is not enough, as it may have passed to another table.
with tracked as materialized (
    select t.id, t.resource, t.tracked_at, t.table_name, relation
    from rowcast.trackings t, rowcast.tracked_relation(t.id) relation where relation is not null
), names as materialized (
    select t.id, t.resource, t.tracked_at, array[t.table_name, format('%%I.%%I', n.nspname, c.relname)] as names
    from tracked t join pg_class c on c.oid = t.relation join pg_namespace n on n.oid = c.relnamespace
)
select e.id, e.store_id, split_part(e.type, '.', 2) as verb, e.resource_id, t.id as tracking_id, e.table_name, e.data,
       e.previous, e.changed, e.truncated, coalesce(e.occurred_at < t.tracked_at, false) as is_from_earlier_options
from (
    select id, store_id, type, resource, resource_id, table_name, data, previous, changed, truncated, occurred_at
    from rowcast.event_log where transaction_id = %(transaction_id)s::xid8 and alias_of is null
    union all
    select lpad(position::text, 19, '0'), store_id, type, resource, resource_id, table_name, data, previous, changed,
           truncated, occurred_at
    from rowcast.inbox
    where %(transaction_id)s::xid8 is null and position > %(after)s and transaction_id = pg_current_xact_id()
) e
left join lateral (
    -- Two tables that have exchanged names would both fit, and then neither is taken.
    select min(id) as id, min(tracked_at) as tracked_at from names where e.table_name = any (names) having count(*) = 1
) t on true
where e.table_name is not null and split_part(e.type, '.', 2) <> 'snapshot'
order by e.id

-- name: table
select format('%%I.%%I', n.nspname, c.relname) as name, t.id as tracking_id, t.resource, l.key, l.fields, l.redacted, l.ignored,
       c.relkind = 'p' as is_partitioned, l::text as layout, rowcast.has_store_column(t) as has_store_column,
       not exists (
           select from pg_trigger g
           where g.tgfoid = to_regproc('rowcast.capture_' || t.id) and g.tgtype & 1 = 1 and g.tgenabled not in ('O', 'A')
             and (g.tgrelid = c.oid or g.tgrelid in (select relid from pg_partition_tree(c.oid)))) as is_enabled,
       keys.is_key_unique, keys.deferrable_keys, coalesce(cardinality((rowcast.family_of(t, relation)).path), 0) as store_depth
from rowcast.trackings saved, rowcast.tracking_in_force(saved) t, rowcast.tracked_relation(t.id) relation
     join pg_class c on c.oid = relation join pg_namespace n on n.oid = c.relnamespace,
     rowcast.layout_of(t, relation) l, lateral (
         select count(*) > 0, coalesce(array_agg(format('%%I.%%I', n.nspname, k.conname)) filter (where k.condeferrable), '{}')
         from pg_index i left join pg_constraint k on k.conindid = i.indexrelid and k.contype in ('p', 'u')
         where i.indrelid = c.oid and i.indisunique and i.indisvalid and i.indpred is null and i.indexprs is null
           and array(select attname::text from pg_attribute
                     where attrelid = c.oid and attnum = any (i.indkey[0:i.indnkeyatts - 1])) <@ l.key
     ) keys (is_key_unique, deferrable_keys)
where saved.id = %(tracking_id)s

-- name: table_name
select format('%%I.%%I', n.nspname, c.relname)
from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.oid = rowcast.tracked_relation(%(tracking_id)s)

-- name: columns
-- Postgres keeps no history of a column, but its row in the catalog shows which transaction last wrote it. That of `ctid`
-- shows which one made the table, as a restore does. An age is negative for a transaction that began after this one.
-- An extension's `=` may be in a schema that is not on the search path.
select c.name, c.form, c.reader_start, c.reader_end, c.is_nullable, c.has_default, c.is_generated,
       not a.xmin = made.xmin
           and age(a.xmin)::bigint between -1000000 and age(%(transaction_id)s::xid8::xid)::bigint - 1 as is_altered_since,
       format('operator(%%s.=)', coalesce((
           with recursive types (id) as (
               select a.atttypid union all select typbasetype from types join pg_type on oid = id where typtype = 'd')
           select o.oprnamespace::regnamespace::text
           from types join pg_opclass k on k.opcintype = id and k.opcdefault
           join pg_am m on m.oid = k.opcmethod and m.amname = 'btree'
           join pg_amop p on (p.amopfamily, p.amoplefttype, p.amoprighttype, p.amopstrategy) = (k.opcfamily, id, id, 3)
           join pg_operator o on o.oid = p.amopopr and o.oprname = '=' limit 1), 'pg_catalog')) as equals
from rowcast.tracked_relation(%(tracking_id)s) relation, rowcast.restorable_columns(relation) c, pg_attribute a, pg_attribute made
where (a.attrelid, a.attnum) = (relation, c.number) and (made.attrelid, made.attname) = (relation, 'ctid')
order by c.number

-- name: changed_later
-- Which of these rows have a later event that may have changed one of their `columns`. Only a table with a store column
-- keeps a row's events in one store.
with wanted as (
    select * from jsonb_to_recordset(%(rows)s) r (number integer, resource_id text, store_id text, after text, columns text[])
), stores as materialized (
    select distinct store_id from rowcast.event_types
    where not %(has_store_column)s and type in (%(resource)s || '.created', %(resource)s || '.updated')
      and last_event_id > (select min(after collate "C") from wanted)
)
select array(
    select w.number from wanted w, lateral (select w.store_id union select store_id from stores) s, lateral (
        select from rowcast.event_log e
        where e.store_id = s.store_id and e.resource = %(resource)s and left(e.resource_id, 200) = left(w.resource_id, 200)
          and e.resource_id = w.resource_id and e.id > w.after and e.transaction_id <> %(transaction_id)s::xid8
          and e.table_name is not null and e.alias_of is null
          and (e.type = %(resource)s || '.created' or e.changed && w.columns or e.data = '{}')
        limit 1) later
    union
    select w.number from wanted w join rowcast.inbox e on e.resource_id = w.resource_id
    where e.resource = %(resource)s and e.table_name is not null
      and (e.type = %(resource)s || '.created' or e.changed && w.columns or e.data = '{}'))

-- name: last_inbox_position
select coalesce(max(position), 0) from rowcast.inbox

-- name: write_counts
-- Postgres counts this transaction's writes to every table, tracked or not. Those of a partition count for the
-- table that is tracked, or else for the topmost one.
select format('%I.%I', n.nspname, c.relname) as table_name, sum(s.n_tup_ins)::bigint as inserted,
       sum(s.n_tup_upd)::bigint as updated, sum(s.n_tup_del)::bigint as deleted,
       coalesce((rowcast.layout_of(rowcast.tracking_of(c.oid), c.oid)).omitted <> '{}', false) as has_unrecorded_columns
from pg_stat_xact_user_tables s
join pg_class c on c.oid = coalesce(
    (select above.relid from pg_partition_ancestors(s.relid) above
     where above.relid = rowcast.tracked_relation((rowcast.tracking_of(above.relid)).id) limit 1),
    pg_partition_root(s.relid), s.relid)
join pg_namespace n on n.oid = c.relnamespace
where s.n_tup_ins + s.n_tup_upd + s.n_tup_del > 0 and n.nspname <> 'rowcast' and c.relpersistence <> 't'
group by c.oid, n.nspname, c.relname order by 1

-- name: defer_constraints
set constraints all deferred

-- name: check_constraints
set constraints all immediate

-- name: set_store
select rowcast.set_store(%(store_id)s)

-- name: transaction_id
select pg_current_xact_id()::text
