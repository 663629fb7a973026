-- row_json(source, layout) -> (fields, inexact)
-- A row's fields, not yet redacted, and the names of those that don't hold their column's exact value.
-- It converts the row in one piece where that is safe, and otherwise leaves it to column_json.
create or replace function rowcast.row_json(source anyelement, layout rowcast.layout, out fields jsonb, out inexact text[])
language plpgsql as $$
declare
    is_too_large boolean := false;
begin
    begin
        -- code_to_check_size explains why other rows need no measuring.
        if pg_column_size(source) > 2000 or rowcast.has_nested_columns(pg_typeof(source)) then
            -- The subquery keeps the planner from copying the row once for each column.
            execute format(
                'select %s from (select $1 as source offset 0) one',
                rowcast.code_to_test_size('source', layout.fields || layout.omitted))
            into is_too_large using source;
        end if;
        if not is_too_large then
            fields := to_jsonb(source) - layout.omitted;
            inexact := '{}';
            if not rowcast.has_long_numbers(fields) then
                return;
            end if;
        end if;
    exception when others or assert_failure then
        -- column_json finds the column at fault.
        null;
    end;
    select * into fields, inexact from rowcast.column_json(source, layout.fields, layout.redacted);
end
$$;
