-- refresh_captures() -> integer
-- Calls refresh_capture for every tracking, and returns how many functions it regenerated.
create or replace function rowcast.refresh_captures() returns integer
language sql set search_path = pg_catalog, pg_temp as $$
    select count(*) filter (where rowcast.refresh_capture(id))::integer
    from unnest(array(select id from rowcast.trackings order by id)) id
$$;
