-- operators_store() -> text
-- The store that holds the events and echoes of subscriptions to all stores. It can have no token, so only operators
-- reach it. rowcast.core.events.event has the same constant.
create or replace function rowcast.operators_store() returns text
language sql immutable as $$
    select 'rowcast:operators'
$$;
