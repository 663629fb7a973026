-- describe_subscriber(subscriber) -> jsonb
-- What `subscription.*` and `flow.*` events say of their subject: no secret, bearer, header value or URL query.
create or replace function rowcast.describe_subscriber(s rowcast.subscribers) returns jsonb
language sql stable set search_path = pg_catalog, pg_temp as $$
    select jsonb_build_object(
        'id', s.id, 'name', s.name, 'topics', s.topics, 'filter', s.filter, 'busTopic', s.bus_topic,
        'enabled', s.enabled, 'disabledReason', s.disabled_reason
    ) || case s.kind
        when 'flow' then jsonb_build_object('actions', jsonb_path_query_array(s.actions, '$[*].type'))
        else jsonb_build_object(
            'target', jsonb_build_object(
                'kind', s.target_kind,
                'url', regexp_replace(regexp_replace(s.url, '[?#].*', ''), '^([^/]*//)?[^/]*@', '\1')
            ) || jsonb_strip_nulls(jsonb_build_object(
                'connection', s.connection, 'topic', s.topic, 'maxLength', s.max_length)),
            'requests', jsonb_path_query_array(coalesce(s.requests, '[]'), '$[*].method'),
            'deleteOldKeys', s.delete_old_keys, 'contentType', s.content_type,
            'headers', array(select jsonb_object_keys(s.headers)),
            'public', s.is_public, 'allStores', s.store_id is null, 'format', s.format, 'ordered', s.ordered, 'maxConcurrency', s.max_concurrency,
            'batch', s.batch, 'coalesceMs', s.coalesce_ms,
            'rateLimit', s.rate_limit, 'retries', s.retries, 'retryStrategy', s.retry_strategy,
            'retryMaxDelayMs', s.retry_max_delay_ms, 'timeoutMs', s.timeout_ms, 'keepResponses', s.keep_responses)
    end
$$;
