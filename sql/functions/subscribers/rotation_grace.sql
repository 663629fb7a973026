-- rotation_grace() -> interval
-- How long a replaced secret goes on signing.
create or replace function rowcast.rotation_grace() returns interval
language sql immutable as $$ select interval '24 hours' $$;
