-- current_store() -> text
-- The store that this transaction named, else `default`. It has no SET clause, so that callers inline it.
create or replace function rowcast.current_store() returns text
language sql stable as $$
    select coalesce(nullif(current_setting('rowcast.store', true), ''), 'default')
$$;
