-- is_exclusive(subscriber, state, is_newcomer) -> boolean
-- Whether a dispatcher must leave a subscriber alone while another one serves it.
-- Order, a rate limit and probing each need one process in charge. And a newcomer would only add to the
-- connections that wait for an endpoint which has not been answering.
create or replace function rowcast.is_exclusive(s rowcast.subscribers, state rowcast.subscriber_states, is_newcomer boolean)
returns boolean language sql immutable as $$
    select s.ordered or s.rate_limit is not null or state.is_probing
        or (is_newcomer and (state.last_delivery_at is null or state.last_error is not distinct from 'timeout'))
$$;
