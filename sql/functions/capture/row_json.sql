-- row_json(source, layout) -> (fields, as_text)
-- A row's fields, not yet redacted, and those among them that could be represented only as text.
create or replace function rowcast.row_json(source anyelement, layout rowcast.layout, out fields jsonb, out as_text text[])
language plpgsql as $$
begin
    fields := to_jsonb(source) - layout.omitted;
    as_text := '{}';
exception when others then
    select * into fields, as_text from rowcast.column_json(source, layout.fields);
end
$$;
