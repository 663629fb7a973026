-- current_context() -> text
-- The JSON object given to `set_context`, if any. It has no SET clause, so that callers inline it.
create or replace function rowcast.current_context() returns text
language sql stable as $$
    select case when current_setting('rowcast.context', true) <> ''
                then rowcast.checked_context(current_setting('rowcast.context', true)) end
$$;
