-- describe_row(layout, verb, fields, lossy, previous, changed) -> row_event
-- Builds one event about a row: redacts and bounds its fields, and reads its key, store, number and name.
-- `lossy` says that the fields already differ from the row, which marks the event as truncated.
create or replace function rowcast.describe_row(
    layout rowcast.layout, verb text, fields jsonb, lossy boolean, previous jsonb default '{}', changed text[] default '{}'
) returns rowcast.row_event
language plpgsql as $$
declare
    bounded record := rowcast.bound(rowcast.redact(fields, layout.redacted), rowcast.redact(previous, layout.redacted));
    resource_id text := fields ->> layout.key[1];
begin
    if cardinality(layout.key) > 1 and fields ?& layout.key then
        resource_id := (select jsonb_agg(fields -> name order by n) from unnest(layout.key) with ordinality k (name, n));
    end if;
    return row(
        rowcast.store_of(fields, layout.store_column), verb, resource_id, bounded.data, bounded.previous, changed,
        bounded.truncated or lossy, rowcast.cut_text(fields ->> layout.number_column, 200),
        rowcast.cut_text(fields ->> layout.name_column, 200), null::boolean);
end
$$;
