-- count_in_chain(chain_id, begun, queued, most) -> boolean
-- Adds to a chain's counts of begun and queued runs. Gives false, and adds nothing, if one would pass `most`.
-- Call it outside a transaction, so that the chain's row is locked only for a moment.
create or replace function rowcast.count_in_chain(chain_id text, begun integer, queued integer, most integer)
returns boolean
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    if begun = 0 and queued = 0 then
        return true;
    end if;
    -- All of a chain's runs update this row, so none should hold its lock while waiting for the disk. The run's
    -- next commit makes this one durable too.
    perform set_config('synchronous_commit', 'off', true);
    if not exists (select from rowcast.chains where id = chain_id) then
        -- Most events cause no further events, and so never need a row. The first event's runs are counted now.
        insert into rowcast.chains (id, begun_count, queued_count)
        select chain_id, count(*), count(*)
        from (select subscriber_id from rowcast.pending_deliveries where event_id = chain_id
              union all
              select subscriber_id from rowcast.finished_deliveries where event_id = chain_id) d
        where (select kind from rowcast.subscribers where id = d.subscriber_id) <> 'subscription'
        on conflict do nothing;
    end if;
    update rowcast.chains set begun_count = begun_count + begun, queued_count = queued_count + queued
    where id = chain_id and (begun = 0 or begun_count + begun <= most) and queued_count + queued <= most;
    return found;
end
$$;
