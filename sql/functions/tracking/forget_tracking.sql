-- forget_tracking(tracking_id) -> void
-- Removes all that Rowcast keeps for a tracking: its triggers, functions, marks and rows.
create or replace function rowcast.forget_tracking(tracking_id integer) returns void
language sql set search_path = pg_catalog, pg_temp as $$
    select rowcast.drop_capture(tracking_id), rowcast.drop_marks(tracking_id);
    delete from rowcast.trackings where id = tracking_id;
    delete from rowcast.later_secrets s where s.tracking_id = forget_tracking.tracking_id;
$$;
