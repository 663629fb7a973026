-- name: key_columns
select rowcast.key_columns()

-- name: dead_letters
-- Those that deliver an update as the deletion of its old key, with the event and the tables' keys.
select d.id, e.document, (select rowcast.key_columns())
from unnest(%(ids)s::text[]) wanted (id),
lateral (
    select id, subscriber_id, event_id, event_type from rowcast.finished_deliveries where id = wanted.id offset 0
) d,
lateral (
    select rowcast.event_json(event) as document from rowcast.event_log event
    where event.id = d.event_id and event.type <> d.event_type
      and (select delete_old_keys from rowcast.subscribers where id = d.subscriber_id) offset 0
) e
