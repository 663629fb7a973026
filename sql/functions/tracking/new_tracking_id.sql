-- new_tracking_id() -> integer
-- An id that no tracking uses. The sequence alone is not enough, as a schema-only dump starts it again at 1.
create or replace function rowcast.new_tracking_id() returns integer
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    candidate integer;
begin
    loop
        candidate := nextval(pg_get_serial_sequence('rowcast.trackings', 'id'));
        if to_regproc('rowcast.capture_' || candidate) is null and not exists (select from rowcast.trackings where id = candidate) then
            return candidate;
        end if;
    end loop;
end
$$;
