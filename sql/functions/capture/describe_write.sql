-- describe_write(layout, verb, source, old_row) -> row_event[]
-- The events for one write: none if it changed nothing, and two if it moved the row to another store.
-- `old_row` counts only for `updated`.
create or replace function rowcast.describe_write(
    layout rowcast.layout, verb text, source anyelement, old_row anyelement
) returns rowcast.row_event[]
language plpgsql as $$
declare
    after record := rowcast.row_json(source, layout);
    lossy constant boolean := not after.inexact <@ layout.redacted;
    before record;
    changed text[] := '{}';
    unchanged text[] := '{}';
    field text;
begin
    if verb <> 'updated' then
        return array[rowcast.describe_row(layout, verb, after.fields, lossy)];
    end if;

    before := rowcast.row_json(old_row, layout);
    if rowcast.store_of(before.fields, layout.store_column) <> rowcast.store_of(after.fields, layout.store_column) then
        return array[
            rowcast.describe_row(layout, 'deleted', before.fields, not before.inexact <@ layout.redacted),
            rowcast.describe_row(layout, 'created', after.fields, lossy)];
    end if;

    foreach field in array layout.fields loop
        if after.fields -> field <> before.fields -> field
            or (field = any (after.inexact || before.inexact) and not rowcast.same_value(source, old_row, field))
        then
            changed := changed || field;
        else
            unchanged := unchanged || field;
        end if;
    end loop;
    if changed <@ layout.ignored then
        return '{}';
    end if;
    return array[rowcast.describe_row(
        layout, verb, after.fields, lossy or not before.inexact <@ layout.redacted, before.fields - unchanged, changed)];
end
$$;
