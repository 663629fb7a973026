-- snapshot_row(tracking, relation, layout, source) -> void
-- Records one row's snapshot for backfill_batch, whose caller may read the table but not write to the inbox.
create or replace function rowcast.snapshot_row(
    tracking rowcast.trackings, relation regclass, layout rowcast.layout, source anyelement
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    -- With this setting, capture_row doesn't catch errors from the inbox. A backfill should fail rather than lose events.
    if current_setting('rowcast.appending', true) is distinct from 'on' then
        perform rowcast.ring(), set_config('rowcast.appending', 'on', true);
    end if;
    perform rowcast.capture_row(tracking, relation, layout, 'snapshot', source, source);
end
$$;
