-- name: take_turn
-- Runs one apply at a time. Two at once would each create whatever is missing.
select pg_advisory_xact_lock(1919907683, 1001)

-- name: default_resource
select rowcast.snake_case(relname) from pg_class where oid = %(name)s::regclass

-- name: tables
select table_name as name, resource,
       case when not key_is_primary then key end as key,
       exclude, case when not redacts_by_name then redact end as redact, ignore,
       store_column, store_via, number_column, name_column, strict, include, coalesce(show, '{}') as show,
       enabled as recording
from rowcast.tracked_tables

-- name: aliases
select type, topic, filter from rowcast.aliases

-- name: alias
select rowcast.alias(%(type)s, %(topic)s, %(filter)s::text)

-- name: unalias
select rowcast.unalias(%(type)s)

-- name: subscriptions
select id, name, topics, filter, enabled, bus_topic, format, headers, ordered, max_concurrency, rate_limit,
       retries, retry_strategy, retry_max_delay_ms, timeout_ms, keep_responses, is_public as public,
       batch, coalesce_ms, store_id is null as all_stores,
       connection as "target.connection", topic as "target.topic", max_length as "target.max_length",
       requests, delete_old_keys, content_type, oauth2, client_certificate, ca_certificate as "target.ca_certificate",
       target_kind as "target.kind", url as "target.url", secret, bearer
from rowcast.subscribers
where (store_id = %(store_id)s or (store_id is null and %(store_id)s = 'default'))
  and kind = 'subscription' and not from_portal and deleted_at is null
order by id
