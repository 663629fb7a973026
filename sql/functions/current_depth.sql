-- current_depth() -> smallint
-- How many flows ran in a chain to cause this transaction. Null unless the actor is a flow.
create or replace function rowcast.current_depth() returns smallint
language sql stable as $$
    select case when starts_with(current_setting('rowcast.actor', true), 'flow:')
                then substring(current_setting('rowcast.depth', true) from '^[0-9]{1,4}$')::smallint end
$$;
