-- chain_of(event_id) -> text
-- The chain that an event belongs to. An event that no run caused starts its own.
-- `delivery.failed` belongs to the chain of the event that failed. Otherwise each dead letter could restart a loop.
create or replace function rowcast.chain_of(event_id text) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    event rowcast.event_log;
begin
    select * into event from rowcast.event_log where id = event_id;
    if event.depth > 0 and event.type = 'delivery.failed' then
        select * into event from rowcast.event_log where id = event.data::jsonb ->> 'eventId';
    end if;
    return coalesce(
        (select chain_id from rowcast.chain_transactions where transaction_id = event.transaction_id and event.depth > 0),
        event_id);
end
$$;
