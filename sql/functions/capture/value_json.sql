-- value_json(value, is_too_large) -> (converted, is_exact)
-- One column's value as JSON, whatever it holds. A value that could never fit in an event is shortened. One that
-- can't be converted, because jsonb refuses it or its type's cast raises an error, becomes a string of its text.
-- The result is null if neither helps, and the column must be dropped.
create or replace function rowcast.value_json(value anyelement, is_too_large boolean, out converted jsonb, out is_exact boolean)
language plpgsql as $$
begin
    is_exact := false;
    if is_too_large then
        converted := rowcast.start_of_value(value);
    else
        converted := coalesce(to_jsonb(value), 'null');
        if pg_column_size(converted) <= 16 * 32767 and not rowcast.has_long_numbers(converted) then
            is_exact := octet_length(converted::text) <= 32767;
        end if;
    end if;
    if not is_exact then
        converted := rowcast.shorten_json(converted);
    end if;
exception when others or assert_failure then
    is_exact := false;
    begin
        if pg_typeof(value) = 'jsonb'::regtype then
            -- Only extreme nesting makes jsonb fail, and shortening removes that.
            converted := rowcast.shorten_json(value #> '{}');
        elsif is_too_large then
            converted := null;
        else
            -- A cast to text could be a user's function too, so this calls the type's own output function.
            converted := to_jsonb(format('%s', value));
            if pg_column_size(converted) > 32767 then
                converted := rowcast.shorten_json(converted);
            end if;
        end if;
    exception when others then
        converted := null;
    end;
end
$$;
