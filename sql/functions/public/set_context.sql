-- set_context(context) -> void
-- Gives this transaction's events from here on a JSON object, in place of any earlier one. Null removes it.
create or replace function rowcast.set_context(context jsonb) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    printed constant text := context;
begin
    if jsonb_typeof(context) <> 'object' then
        raise invalid_parameter_value using message = 'A context must be a JSON object', column = 'context',
            hint = 'Wrap the value: {"reason": ...}';
    elsif octet_length(printed) > 2048 then
        raise invalid_parameter_value using column = 'context',
            message = format('A context is at most 2048 bytes long, and this one has %s', octet_length(printed));
    elsif context @? 'strict $.**{65}' then
        raise invalid_parameter_value using message = 'A context is at most 64 levels deep', column = 'context';
    end if;
    perform set_config('rowcast.context', coalesce(printed, ''), true);
end
$$;
