-- due_lookups() -> rows of (store_id, tier)
-- The stores whose queues nobody has claimed, longest due first. No claim or wait lasts a minute, so a store that is
-- due later than that is due now: the clock must have stepped back. It has no SET clause, so that callers inline it.
--   tier  the name of a rowcast.core.exposures.pacing.Tier
create or replace function rowcast.due_lookups() returns table (store_id text, tier text)
language sql stable as $$
    select store_id, case when batch_size > 1 then 'quick' when is_stalled then 'stalled' else 'slow' end
    from ((select * from rowcast.lookup_states where due_at > now() + interval '1 minute' order by due_at)
          union all
          (select * from rowcast.lookup_states where due_at <= now() order by due_at)) due
$$;
