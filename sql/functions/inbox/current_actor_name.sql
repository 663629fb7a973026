-- current_actor_name() -> text
-- The name given to `set_actor`, if any. It has no SET clause, so that callers inline it.
create or replace function rowcast.current_actor_name() returns text
language sql stable as $$
    select case when current_setting('rowcast.actor', true) <> ''
                then left(nullif(current_setting('rowcast.actor_name', true), ''), 200) end
$$;
