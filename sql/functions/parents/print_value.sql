-- print_value(value) -> text
-- A value as `data ->> column` gives it, whatever the session's settings.
create or replace function rowcast.print_value(value anyelement) returns text
language plpgsql stable
set timezone = 'UTC' set datestyle = iso set intervalstyle = iso_8601 set bytea_output = hex set extra_float_digits = 1
set lc_monetary = 'C' as $$
begin
    return to_jsonb(value) #>> '{}';
end
$$;
