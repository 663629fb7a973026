-- set_actor(actor, name) -> void
-- Names who is writing, until the transaction ends. Null goes back to the default actor.
create or replace function rowcast.set_actor(actor text, name text default null) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    perform set_config('rowcast.actor', coalesce(actor, ''), true),
            set_config('rowcast.actor_name', case when actor <> '' then coalesce(name, '') else '' end, true);
end
$$;
