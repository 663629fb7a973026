-- current_depth() -> smallint
-- How many runs came in a chain to cause this transaction, whichever actor the last one names. Otherwise null.
create or replace function rowcast.current_depth() returns smallint
language sql stable as $$
    select case when current_setting('rowcast.depth', true) <> ''
                then substring(current_setting('rowcast.depth', true) from '^[0-9]{1,4}$')::smallint end
$$;
