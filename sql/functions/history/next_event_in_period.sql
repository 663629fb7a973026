-- next_event_in_period(store, period_start, period_end, past, oldest_first) -> text
-- The id nearest to `past`, on the side that a reader is moving to, among a store's events that occurred in the period.
-- It looks once into each hour of the period that has events. The expression for the hour is that of event_log_by_hour.
create or replace function rowcast.next_event_in_period(
    store text, period_start timestamptz, period_end timestamptz, past text, oldest_first boolean
) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp
-- Only event_log_by_hour gives these orders without a sort.
set enable_sort = off set enable_incremental_sort = off set enable_seqscan = off set enable_bitmapscan = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    this_hour timestamptz := date_bin('1 hour', period_start, '2000-01-01 00:00+00');
    candidate text collate "C";
    nearest text collate "C";
begin
    loop
        select date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') into this_hour from rowcast.event_log
        where store_id = store and date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') >= this_hour
        order by 1 limit 1;
        exit when not found or this_hour >= period_end;
        -- With `= this_hour` the order would be that of the primary key too, which the planner might then walk.
        if oldest_first then
            select id into candidate from rowcast.event_log
            where store_id = store and date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') between this_hour and this_hour
              and id > past and occurred_at >= period_start and occurred_at < period_end
            order by date_bin('1 hour', occurred_at, '2000-01-01 00:00+00'), id limit 1;
            nearest := least(nearest, candidate);
        else
            select id into candidate from rowcast.event_log
            where store_id = store and date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') between this_hour and this_hour
              and id < past and occurred_at >= period_start and occurred_at < period_end
            order by date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') desc, id desc limit 1;
            nearest := greatest(nearest, candidate);
        end if;
        this_hour := this_hour + interval '1 hour';
    end loop;
    return nearest;
end
$$;
