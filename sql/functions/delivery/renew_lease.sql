-- renew_lease(dispatcher_id) -> void
-- Renews a dispatcher's lease, or raises RC002 if it has been revoked. A dispatcher calls this with each of its
-- writes, so one that has lost its lease can change nothing.
create or replace function rowcast.renew_lease(dispatcher_id bigint) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    update rowcast.dispatchers set renewed_at = clock_timestamp() where id = dispatcher_id;
    if not found then
        raise exception using errcode = 'RC002', message = 'This dispatcher has lost its lease';
    end if;
end
$$;
