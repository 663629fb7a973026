create or replace trigger guard_public_subscription before update on rowcast.subscribers
for each row when (
    old.is_public and new.edit_count = old.edit_count and new.secrets_revision = old.secrets_revision
    and (new.topics, new.filter, new.bus_topic, new.record_topics, new.url, new.headers, new.format, new.max_concurrency)
        is distinct from
        (old.topics, old.filter, old.bus_topic, old.record_topics, old.url, old.headers, old.format, old.max_concurrency))
execute function rowcast.guard_public_subscription();
