-- name: insert
insert into rowcast.pending_deliveries (id, subscriber_id, store_id, event_id, event_type)
select %(new_id)s, subscriber_id, store_id, event_id, event_type
from rowcast.finished_deliveries where id = %(id)s;
