-- last_inbox_position() -> bigint
-- The highest position that a writer has taken so far, whether or not it has committed.
create or replace function rowcast.last_inbox_position() returns bigint
language sql volatile as $$
    select case when is_called then last_value else last_value - 1 end from rowcast.inbox_position_seq
$$;
