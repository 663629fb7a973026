-- due_lookups() -> rows of (store_id, batch_size)
-- The stores whose queues nobody has claimed, longest due first. No claim or wait lasts a minute, so a store that is
-- due later than that is due now: the clock must have stepped back. It has no SET clause, so that callers inline it.
create or replace function rowcast.due_lookups() returns table (store_id text, batch_size integer)
language sql stable as $$
    (select store_id, batch_size from rowcast.lookup_states where due_at > now() + interval '1 minute' order by due_at)
    union all
    (select store_id, batch_size from rowcast.lookup_states where due_at <= now() order by due_at)
$$;
