-- code_to_compare(tracking, target, layout) -> text
-- Part of a trigger function: sets `changed` and `previous` for an UPDATE, given the new row in `data`.
--
-- A statement for each column avoids converting the old row, but is right only while the table has the columns that
-- it had when this was generated. Otherwise a loop compares the two rows' JSON. Partitioned tables always use the
-- loop, as a connection keeps a plan of each statement for every partition that it writes to.
create or replace function rowcast.code_to_compare(tracking rowcast.trackings, target regclass, layout rowcast.layout)
returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $generator$
declare
    as_json constant text := format($code$
                before := to_jsonb(old);
                foreach field in array fields loop
                    if data -> field <> before -> field then
                        changed := changed || field;
                        previous := coalesce(previous, '{}') || jsonb_build_object(field, %s);
                    end if;
                end loop;$code$,
        case when layout.redacted = '{}' then 'before -> field' else format(
            $$case when field = any (%L) and before -> field <> 'null' then '"[redacted]"' else before -> field end$$,
            layout.redacted) end);
begin
    if (select relkind from pg_class where oid = target) = 'p' then
        return as_json;
    end if;
    return rowcast.fill_template($code$
            -- Start of the part for the present columns.
            if (case when {{is_tracked_table}} then rowcast.planned_columns({{relation}}) = {{columns}} end) then
                {{by_column}}
            -- End of the part for the present columns.
            else{{as_json}}
            end if;$code$,
        jsonb_build_object(
            'is_tracked_table', rowcast.code_to_recognize_table(tracking, target),
            'relation', format('rowcast.planned_relation(%s)', tracking.id),
            'columns', quote_nullable(rowcast.planned_columns(target)),
            'by_column', (
                select string_agg(
                    rowcast.code_to_compare_column(name, a.atttypid, name = any (layout.redacted)),
                    E'\n                ' order by place)
                from unnest(layout.fields) with ordinality fields (name, place)
                join pg_attribute a on a.attrelid = target and a.attname = name),
            'as_json', as_json));
end
$generator$;
