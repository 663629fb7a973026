-- acknowledge_lost_events() -> bigint
-- Marks the events lost so far as dealt with, and returns how many that newly covers.
create or replace function rowcast.acknowledge_lost_events() returns bigint
language plpgsql set search_path = pg_catalog, pg_temp set lock_timeout = '2s' as $$
declare
    counts record;
begin
    -- A sequence logs its value 32 numbers ahead, so after a crash or a failover it would show losses that never
    -- happened. This statement changes no option, but makes it log its exact value. It also waits for open
    -- transactions that have lost events.
    alter sequence rowcast.lost_events cache 1;
    counts := rowcast.lost_event_counts();
    insert into rowcast.acknowledged_losses (lost_events) values (counts.total)
    on conflict (only_row) do update set lost_events = excluded.lost_events;
    return counts.unacknowledged;
end
$$;
