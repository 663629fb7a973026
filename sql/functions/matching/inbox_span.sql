-- inbox_span() -> (first_position, last_position)
-- The positions of the oldest and newest committed events that are not in the log yet. Null if there are none.
create or replace function rowcast.inbox_span(out first_position bigint, out last_position bigint)
language plpgsql stable set search_path = pg_catalog, pg_temp
-- An emptied inbox may still span many pages, which its index skips.
set enable_seqscan = off set enable_bitmapscan = off set jit = off as $$
begin
    first_position := (select position from rowcast.inbox order by position limit 1);
    last_position := (select position from rowcast.inbox order by position desc limit 1);
end
$$;
