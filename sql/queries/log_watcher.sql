-- name: listen
listen rowcast_log;

-- name: head
select last_id from rowcast.log_head;

-- name: news
select store_id, bus_topic, max(id) from rowcast.event_log where id > %(after)s group by store_id, bus_topic
union all
select store_id, null, max(id) from rowcast.public_events where id > %(after)s group by store_id;
