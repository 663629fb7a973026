-- lock_subscriber_states(delivery_ids) -> void
-- A deliver job locks its subscriber's state and then its deliveries. Anyone else who writes both calls this
-- first, so that the two can't deadlock.
create or replace function rowcast.lock_subscriber_states(delivery_ids text[]) returns void
language sql set search_path = pg_catalog, pg_temp as $$
    select from rowcast.subscriber_states
    where subscriber_id in (select coalesce(subscription_id, flow_id) from rowcast.deliveries where id = any ($1))
    order by subscriber_id for no key update
$$;
