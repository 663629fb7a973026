-- whole_json(value) -> text
-- The text of an event's `data` or `previous`, or null if it is too deep or certain to be too long. It never prints
-- more than a few megabytes, so the caller can then measure the text safely.
create or replace function rowcast.whole_json(value jsonb) returns text
language plpgsql immutable as $$
begin
    -- Stored JSON is at most a few times the size of its text, so a value of 16 times the limit can't fit.
    if pg_column_size(value) > 16 * 32767 or value @? 'strict $.**{65}' then
        return null;
    elsif rowcast.has_long_numbers(value) then
        return null;
    end if;
    return value::text;
end
$$;
