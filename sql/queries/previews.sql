-- name: store_of_event
select coalesce((select store_id from rowcast.event_log where id = %(id)s),
                (select store_id from rowcast.public_events where id = %(id)s))
