-- snapshot_row(tracking, relation, layout, source, family, proof) -> void
-- Records one row's snapshot for backfill_batch, whose caller may read the table but not write to the inbox.
create or replace function rowcast.snapshot_row(
    tracking rowcast.trackings, relation regclass, layout rowcast.layout, source anyelement, family rowcast.family, proof bytea
) returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    if family.path is not null and (proof = rowcast.family_proof(family)) is not true then
        family := null;
    end if;
    -- With this setting, capture_row doesn't catch errors from the inbox. A backfill should fail rather than lose events.
    if current_setting('rowcast.appending', true) is distinct from 'on' then
        perform rowcast.ring(), set_config('rowcast.appending', 'on', true);
    end if;
    perform rowcast.capture_row(tracking, relation, layout, 'snapshot', source, source, family, null);
end
$$;
