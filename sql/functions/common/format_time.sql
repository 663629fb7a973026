-- format_time(moment) -> text
-- A time as the API shows it: RFC 3339, in UTC, with milliseconds.
create or replace function rowcast.format_time(moment timestamptz) returns text
language sql stable parallel safe as $$
    select to_char(moment at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
$$;
