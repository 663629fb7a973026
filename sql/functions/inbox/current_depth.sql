-- current_depth() -> smallint
-- How many flow or function runs, each started by the one before, led to this transaction. Null outside a run.
create or replace function rowcast.current_depth() returns smallint
language sql stable as $$
    select case when current_setting('rowcast.depth', true) <> ''
                then substring(current_setting('rowcast.depth', true) from '^[0-9]{1,4}$')::smallint end
$$;
