-- next_event_in_period(store, period_start, period_end, past, oldest_first) -> text
-- The id nearest to `past`, on the side that a reader is moving to, among a store's events that occurred in the period.
-- It looks once into each hour of the period that has events. The expression for the hour is that of event_log_by_hour.
-- If two stores have the same hash it may give the other's id, which only makes the reader skip less far.
create or replace function rowcast.next_event_in_period(
    store text, period_start timestamptz, period_end timestamptz, past text, oldest_first boolean
) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp
-- Only event_log_by_hour gives these orders without a sort.
set enable_sort = off set enable_incremental_sort = off set enable_seqscan = off set enable_bitmapscan = off
set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    store_hash constant integer := hashtext(store);
    this_hour timestamptz := date_bin('1 hour', period_start, '2000-01-01 00:00+00');
    candidate text collate "C";
    nearest text collate "C";
begin
    loop
        select date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') into this_hour from rowcast.event_log
        where hashtext(store_id) = store_hash and date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') >= this_hour
        order by 1 limit 1;
        exit when not found or this_hour >= period_end;
        -- The order by id alone is also that of the primary key, which the planner might then walk.
        if oldest_first then
            select id into candidate from rowcast.event_log
            where hashtext(store_id) = store_hash and date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') = this_hour
              and id > past and occurred_at >= period_start and occurred_at < period_end
            order by id, occurred_at limit 1;
            nearest := least(nearest, candidate);
        else
            select id into candidate from rowcast.event_log
            where hashtext(store_id) = store_hash and date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') = this_hour
              and id < past and occurred_at >= period_start and occurred_at < period_end
            order by id desc, occurred_at desc limit 1;
            nearest := greatest(nearest, candidate);
        end if;
        this_hour := this_hour + interval '1 hour';
    end loop;
    return nearest;
end
$$;
