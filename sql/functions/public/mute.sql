-- mute() -> void
-- The rest of this transaction records no events.
create or replace function rowcast.mute() returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    perform set_config('rowcast.muted', rowcast.mute_proof(), true);
end
$$;
