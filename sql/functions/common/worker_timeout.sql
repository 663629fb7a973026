-- worker_timeout() -> interval
-- A worker that has not been heard from for this long counts as dead.
create or replace function rowcast.worker_timeout() returns interval
language sql immutable as $$ select interval '30 seconds' $$;
