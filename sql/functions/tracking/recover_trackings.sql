-- recover_trackings() -> void
-- Puts back the rows of lost trackings, so that their options are kept and their ids are not given out again.
create or replace function rowcast.recover_trackings() returns void
language sql set search_path = pg_catalog, pg_temp as $$
    insert into rowcast.trackings overriding system value select * from rowcast.lost_trackings() on conflict do nothing
$$;
