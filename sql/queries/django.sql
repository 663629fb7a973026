-- name: mark_as_given
-- Lets attribution.sql replace the actor and store that a handler's transaction was opened with.
select set_config('rowcast.given_actor', current_setting('rowcast.actor', true), true),
       set_config('rowcast.given_store', current_setting('rowcast.store', true), true)

-- name: mute
select current_setting('rowcast.muted', true), rowcast.mute()

-- name: restore_muting
select set_config('rowcast.muted', coalesce(%(earlier)s, ''), true)

-- name: read_committed
set transaction isolation level read committed

-- name: find_table
select format('%%I.%%I', n.nspname, c.relname) as name,
       array(select attname::text from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped) as columns,
       rowcast.default_resource(c.oid) as default_resource
from pg_class c join pg_namespace n on n.oid = c.relnamespace
where c.oid = to_regclass(%(table)s)

-- name: tracked
select table_name as name, relation is null as is_gone, enabled, visible, redact as redacted,
       resource, case when not key_is_primary then key end as key, include, exclude,
       case when not redacts_by_name then redact end as redact, coalesce(show, '{}') as show, ignore,
       store_column, store_via, number_column, name_column, strict
from rowcast.tracked_tables

-- name: faults
select table_name, fault from rowcast.table_faults()

-- name: declared
select kind, name, definition::text,
       case kind when 'alias' then name in (select type from rowcast.aliases)
                 when 'exposure' then name in (select type from rowcast.exposures) else true end as is_in_force
from rowcast.django_declarations

-- name: remember
insert into rowcast.django_declarations values (%(kind)s, %(name)s, %(definition)s::jsonb)
on conflict (kind, name) do update set definition = excluded.definition

-- name: forget
delete from rowcast.django_declarations where kind = %(kind)s and name = %(name)s

-- name: alias
select rowcast.alias(%(type)s, %(topic)s, %(filter)s::text)

-- name: unalias
select rowcast.unalias(%(name)s)

-- name: expose
select rowcast.expose(
    %(type)s, topic => %(topic)s, fields => %(fields)s::text[], filter => %(filter)s::text, key => %(key)s::text,
    lookup => %(lookup)s::text, description => %(description)s::text)

-- name: unexpose
select rowcast.unexpose(%(name)s)

-- name: tracking_of
select resource, key, array(select other.table_name from rowcast.trackings other
                            where other.resource = t.resource and other.id <> t.id) as other_tables
from rowcast.tracking_of(to_regclass(%(table)s)) t where t.id is not null

-- name: history
-- A row may have moved between stores, and the index starts with the store, so each store is looked at.
-- The newest of the inbox's rows are read too, so that a change shows before a worker has matched it.
with wanted as (select %(resource)s::text as resource, rowcast.recorded_id(%(resource)s, %(id)s) as id)
select e.id, e.position, e.type, e.occurred_at, e.actor, e.actor_name, e.data, e.changed, e.previous, e.context,
       e.transaction_id::text, e.truncated
from wanted, lateral (
    select l.* from rowcast.stores s, lateral (
        select id, null::bigint as position, type, occurred_at, actor, actor_name, data, changed, previous, context,
               transaction_id, truncated
        from rowcast.event_log
        where store_id = s.id and resource = wanted.resource and left(resource_id, 200) = left(wanted.id, 200)
          and resource_id = wanted.id and alias_of is null and bus_topic is null and id < coalesce(%(before)s, '~')
          and (table_name <> all (%(other_tables)s::text[]) or type = resource || '.erased')
        order by id desc limit %(limit)s) l
    union all
    select null, position, type, occurred_at, actor, actor_name, data, changed, previous, context, transaction_id, truncated
    from (select * from rowcast.inbox where %(before)s::text is null order by position desc limit 10000) newest
    where resource = wanted.resource and resource_id = wanted.id and table_name <> all (%(other_tables)s::text[])
) e
order by e.position desc nulls last, e.id desc limit %(limit)s
