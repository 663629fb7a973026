-- describe_gap(layout, verb, source) -> row_event
-- The event that stands in for one that could not be built. It has the key and store if they can be read, and no data.
create or replace function rowcast.describe_gap(layout rowcast.layout, verb text, source anyelement)
returns rowcast.row_event
language plpgsql as $$
declare
    fields jsonb := '{}';
    name text;
    event rowcast.row_event;
begin
    foreach name in array array_remove(layout.key || nullif(layout.store_column, ''), null) loop
        begin
            fields := fields || (rowcast.column_json(source, array[name])).fields;
        exception when others then
            layout.key := case when name = any (layout.key) then '{}' else layout.key end;
        end;
    end loop;
    event := rowcast.describe_row(layout, verb, fields, true);
    event.data := '{}';
    event.fault := true;
    return event;
end
$$;
