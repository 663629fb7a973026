-- refuse(argument, message, hint) -> never returns
-- Raises invalid_parameter_value, with the name of the argument at fault as the error's column.
create or replace function rowcast.refuse(argument text, message text, hint text default null) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if hint is null then
        raise invalid_parameter_value using message = message, column = argument;
    end if;
    raise invalid_parameter_value using message = message, column = argument, hint = hint;
end
$$;
