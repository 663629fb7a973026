-- usable_store(store) -> text
-- The id itself, or `unassigned` for one that is null, empty or too long for the log's indexes.
-- It has no SET clause, so that callers inline it.
create or replace function rowcast.usable_store(store text) returns text
language sql immutable as $$
    select case when octet_length(store) between 1 and 200 then store else 'unassigned' end
$$;
