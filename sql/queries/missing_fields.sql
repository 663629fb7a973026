-- name: tables
select t.resource, layout.table_name, layout.fields
from rowcast.trackings t, rowcast.tracked_relation(t.id) r, rowcast.layout_of(t, r) layout
where r is not null;

-- name: aliases
select type, topic, filter from rowcast.aliases order by type;

-- name: subscribers
-- A null store stands for every store. Bus events and public events come from no table.
select kind, id, name, store_id, topics, filter, record_topics, actions, requests
from rowcast.subscribers
where deleted_at is null and bus_topic is null and not is_public and (filter is not null or actions is not null or requests is not null)
  and (%(store_id)s::text is null or store_id = %(store_id)s or (store_id is null and (kind = 'function' or %(operator)s)))
order by id;

-- name: emitted_fields
-- The fields of the newest event of each type that came from no table. A null store stands for every store.
select t.store_id, t.type, array(select json_object_keys(e.data::json))
from rowcast.event_types t join rowcast.event_log e on e.id = t.last_event_id
where e.table_name is null and (%(store_id)s::text is null or t.store_id = %(store_id)s);
