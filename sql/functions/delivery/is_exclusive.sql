-- is_exclusive(subscriber, state, is_newcomer) -> boolean
-- Whether a dispatcher must leave a subscriber alone while another one serves it.
-- Order, coalescing, a rate limit and probing each need one process in charge, and a single slot can't be shared.
-- And a newcomer would only add to the connections that wait for an endpoint which has not been answering.
create or replace function rowcast.is_exclusive(s rowcast.subscribers, state rowcast.subscriber_states, is_newcomer boolean)
returns boolean language sql immutable as $$
    select s.ordered or s.coalesce_ms is not null or s.rate_limit is not null or state.is_probing or s.max_concurrency = 1
        or (is_newcomer and (state.last_delivery_at is null or state.last_error is not distinct from 'timeout'))
$$;
