-- name: topics
select t.type, t.event_count as count, rowcast.format_time(t.last_occurred_at) as last_occurred_at,
       (select bus_topic from rowcast.event_log where id = t.last_event_id) as bus_topic
from rowcast.event_types t
where t.store_id = %(store_id)s
order by t.type;

-- name: resources
-- A tracked table's fields come from the catalog, so that they are known before its first event.
-- Those of other resources come from the newest event of each type.
with columns as (
    select t.resource, (pg_identify_object('pg_class'::regclass, r, 0)).identity as table_name,
           a.attname::text as name,
           case when a.attname = any (layout.redacted) then 'redacted'
                when base.oid in ('json'::regtype, 'jsonb'::regtype) then 'any'
                when base.typname in ('int2', 'int4', 'int8', 'float4', 'float8', 'numeric') then 'number'
                when base.typcategory = 'B' then 'boolean'
                when base.typcategory = 'A' then 'array'
                when base.typcategory = 'C' then 'object'
                else 'string' end as type
    from rowcast.trackings t
    cross join rowcast.tracked_relation(t.id) r
    cross join rowcast.layout_of(t, r) layout
    join pg_attribute a on a.attrelid = r and a.attname = any (layout.fields)
    join pg_type declared on declared.oid = a.atttypid
    join pg_type base on base.oid = coalesce(nullif(declared.typbasetype, 0), declared.oid)
), samples as (
    select e.resource, null as table_name, field.key as name, nullif(jsonb_typeof(field.value), 'null') as type
    from rowcast.event_types t
    join rowcast.event_log e on e.id = t.last_event_id
    left join jsonb_each(e.data::jsonb) field on field.key <> '_truncated'
    where t.store_id = %(store_id)s and (e.table_name is null or e.resource not in (select resource from columns))
)
select resource,
       coalesce(array_agg(distinct table_name) filter (where table_name is not null), '{}') as tables,
       -- When two events have the same field, the aggregate keeps the later value.
       coalesce(jsonb_object_agg(name, coalesce(type, 'any') order by table_name nulls first, type nulls first)
                filter (where name is not null), '{}') as fields
from (select * from columns union all select * from samples) known
group by resource
order by resource;

-- name: aliases
select type, topic, filter, disabled_reason from rowcast.aliases order by type;
