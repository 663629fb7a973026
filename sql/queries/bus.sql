-- name: publish
select rowcast.publish_event(
    %(store_id)s, %(topic)s, %(type)s, %(payload)s, %(deduplication_key)s, %(resource_id)s, %(receipt)s);

-- name: receipt_of_key
select receipt from rowcast.bus_keys
where key && rowcast.bus_key(%(store_id)s, %(topic)s, %(deduplication_key)s)
order by lower(held_during) desc limit 1;
