-- restore_missing_rows() -> void
-- Puts back the rows that Rowcast can't work without, which a schema-only dump leaves out and a test cleaner deletes.
-- Every migration calls it. A migration that inserts such a row must add it here too.
create or replace function rowcast.restore_missing_rows() returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    insert into rowcast.stores (id, name) select 'default', 'default'
    where not exists (select from rowcast.stores where id = 'default');
    insert into rowcast.log_head (last_id)
    select coalesce(greatest((select max(id) from rowcast.event_log), (select max(id) from rowcast.public_events)), '0')
    where not exists (select from rowcast.log_head);
    insert into rowcast.mute_key select gen_random_uuid() where not exists (select from rowcast.mute_key);
    insert into rowcast.clock select where not exists (select from rowcast.clock);
    -- With subscribers, this might be a copy of a live installation, so adopting it is left to the operator.
    if not exists (select from rowcast.home) and not exists (select from rowcast.subscribers) then
        perform rowcast.adopt();
    end if;
    perform rowcast.recover_trackings();
end
$$;
