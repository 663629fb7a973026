-- drop_capture(tracking_id) -> void
-- Drops a tracking's generated functions. That takes its triggers off every table, detached partitions included.
create or replace function rowcast.drop_capture(tracking_id integer) returns void
language plpgsql set search_path = pg_catalog, pg_temp set client_min_messages = warning as $$
begin
    execute format('drop function if exists rowcast.capture_%1$s(), rowcast.column_rules_%1$s() cascade', tracking_id);
end
$$;
