-- name: select
select s.id, s.edit_count, s.name, s.topics, s.filter, s.enabled, s.disabled_reason, s.bus_topic, s.record_topics,
       s.target_kind, s.url, s.bearer, s.secret, s.format, s.headers,
       s.requests, s.delete_old_keys, s.content_type, s.oauth2, s.client_certificate, s.ca_certificate,
       s.connection, s.topic, s.max_length, s.batch, s.coalesce_ms,
       s.ordered, s.max_concurrency, s.rate_limit, s.retries, s.retry_strategy, s.retry_max_delay_ms, s.timeout_ms,
       s.keep_responses, s.is_public as public, s.from_portal, s.store_id is null as all_stores,
       rowcast.format_time(s.created_at) as created_at, rowcast.format_time(s.updated_at) as updated_at,
       rowcast.format_time(state.last_delivery_at) as last_delivery_at, state.last_status, state.last_error,
       state.failure_count,
       -- Resuming ends a hold, so a subscription that is off shows none.
       rowcast.format_time(case when s.enabled and state.resume_at > now() then state.resume_at end) as held_until,
       case when not s.enabled then null
            when state.resume_at > now() then state.held_reason
            when state.is_probing then 'probing' end as held_reason
from rowcast.subscribers s
join rowcast.subscriber_states state on state.subscriber_id = s.id
where (s.store_id = %(store_id)s or (s.store_id is null and %(operator)s)) and s.kind = 'subscription' and s.deleted_at is null
  and (%(id)s::text is null or s.id = %(id)s) and (s.is_public or not %(public_only)s)
order by s.created_at, s.id;

-- name: insert
insert into rowcast.subscribers (
    id, kind, store_id, name, topics, filter, bus_topic, record_topics, enabled, is_public, from_portal,
    target_kind, url, bearer, secret, format, headers,
    requests, delete_old_keys, content_type, oauth2, client_certificate, ca_certificate,
    connection, topic, max_length, batch, coalesce_ms,
    ordered, max_concurrency, rate_limit, retries, retry_strategy, retry_max_delay_ms, timeout_ms, keep_responses)
values (
    %(id)s, 'subscription', %(store_id)s, %(name)s, %(topics)s, %(filter)s, %(bus_topic)s, %(record_topics)s,
    %(enabled)s, %(public)s, %(from_portal)s, %(target_kind)s, %(url)s, %(bearer)s, %(secret)s, %(format)s, %(headers)s,
    %(requests)s, %(delete_old_keys)s, %(content_type)s, %(oauth2)s, %(client_certificate)s, %(ca_certificate)s,
    %(connection)s, %(topic)s, %(max_length)s, %(batch)s, %(coalesce_ms)s,
    %(ordered)s, %(max_concurrency)s, %(rate_limit)s, %(retries)s, %(retry_strategy)s, %(retry_max_delay_ms)s,
    %(timeout_ms)s, %(keep_responses)s);

-- name: update
-- A new secret is a rotation: the old one goes on signing for a day.
update rowcast.subscribers
set edit_count = edit_count + 1, name = %(name)s, topics = %(topics)s, filter = %(filter)s, bus_topic = %(bus_topic)s,
    record_topics = %(record_topics)s, enabled = %(enabled)s, from_portal = %(from_portal)s,
    missed_after = case when not %(skips_missed)s then missed_after end,
    target_kind = %(target_kind)s, url = %(url)s, bearer = %(bearer)s, format = %(format)s, headers = %(headers)s,
    requests = %(requests)s, delete_old_keys = %(delete_old_keys)s, content_type = %(content_type)s,
    oauth2 = %(oauth2)s, client_certificate = %(client_certificate)s, ca_certificate = %(ca_certificate)s,
    connection = %(connection)s, topic = %(topic)s, max_length = %(max_length)s,
    batch = %(batch)s, coalesce_ms = %(coalesce_ms)s,
    from_sql = from_sql and url = %(url)s, secret = %(secret)s,
    previous_secret = case when secret = %(secret)s then previous_secret else secret end,
    previous_secret_until = case when secret = %(secret)s then previous_secret_until
                                 else now() + rowcast.rotation_grace() end,
    ordered = %(ordered)s, max_concurrency = %(max_concurrency)s, rate_limit = %(rate_limit)s,
    retries = %(retries)s, retry_strategy = %(retry_strategy)s, retry_max_delay_ms = %(retry_max_delay_ms)s,
    timeout_ms = %(timeout_ms)s, keep_responses = %(keep_responses)s
where id = %(id)s;

-- name: lift_hold
select rowcast.lift_holds(array[%(id)s::text]);
