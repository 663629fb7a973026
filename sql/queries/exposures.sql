-- name: catalog
select type, description,
       coalesce(key, (select min(s.key[1]) from rowcast.source_tables(e.resource) s where cardinality(s.key) = 1)),
       rowcast.exposed_columns(e)
from rowcast.exposures e where coalesce(type = %(type)s, true) order by type

-- name: catalog_version
select concat((select array_agg(xmin::text order by type) from rowcast.exposures),
              (select array_agg(xmin::text order by id) from rowcast.trackings))

-- name: list
select type, topic, filter, fields, key, lookup, description, rowcast.format_time(created_at) as created_at,
       array(select problem from rowcast.exposure_faults(e)) as faults
from rowcast.exposures e order by type

-- name: declared
select type, topic, fields, filter, key, lookup, description, not exists (select from rowcast.exposure_faults(e)) as working
from rowcast.exposures e order by type

-- name: qualify
select (pg_identify_object('pg_class'::regclass, rowcast.find_lookup(%(lookup)s), 0)).identity

-- name: free_type
-- `expose` refuses to give a type to another resource, in case that is a mistake. In a file it is meant.
select rowcast.unexpose(type) from rowcast.exposures
where type = %(type)s and resource <> (rowcast.exposure_source(%(topic)s)).resource

-- name: expose
select rowcast.expose(%(type)s, %(topic)s, %(fields)s::text[], %(filter)s::text, %(key)s::text, %(lookup)s::text,
                      %(description)s::text)

-- name: unexpose
select rowcast.unexpose(%(type)s)

-- name: faults
select e.type, e.topic, e.filter, array(select array[f.problem, f.remedy] from rowcast.exposure_faults(e) f),
       -- A filter may name any column that the source's events show. Emitted events declare none.
       case when e.is_from_table then (
           select array_agg(name) from rowcast.tracked_tables t, unnest(t.visible || t.redact) name
           where t.resource = e.resource) end
from rowcast.exposures e order by e.type

-- name: stores
-- A queue is counted up to a limit, so that a huge one costs no more to report.
select store_id, coalesce(types.public_events, 0) as public_events, coalesce(queue.size, 0) as queued_events,
       greatest(extract(epoch from now() - queue.oldest), 0)::float8 as queued_seconds,
       coalesce(state.failure_count, 0) as failures, state.error
from (select store_id, sum(event_count)::bigint as public_events from rowcast.public_event_types group by store_id) types
full join rowcast.lookup_states state using (store_id)
left join lateral (
    select count(*) as size, min(queued_at) as oldest
    from (select queued_at from rowcast.lookup_queue q where q.store_id = state.store_id order by position limit %(counted)s) head
    where state.due_at is not null
) queue on true
order by store_id
