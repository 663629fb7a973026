-- code_to_read_update(layout) -> text
-- Part of a trigger function: sets `data`, `changed` and `previous` for an UPDATE. It returns from the trigger if
-- nothing changed but ignored columns, and leaves the fast path if the row may have moved to another store.
-- A loop over the fields measured faster than one expression with a comparison for each column.
create or replace function rowcast.code_to_read_update(layout rowcast.layout) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select rowcast.fill_template($code$
            data := to_jsonb(new){{minus_omitted}};
            before := to_jsonb(old);
            foreach field in array fields loop
                if data -> field <> before -> field then
                    changed := changed || field;
                    previous := coalesce(previous, '{}') || jsonb_build_object(field, {{old_value}});
                end if;
            end loop;
            {{exit_if_store_changed}}
            if changed is null {{or_only_ignored}} then
                return new;
            end if;$code$,
        jsonb_build_object(
            'minus_omitted', ' - ' || quote_literal(nullif(layout.omitted, '{}')) || '::text[]',
            'old_value', case when layout.redacted = '{}' then 'before -> field' else format(
                $$case when field = any (%L) and before -> field <> 'null' then '"[redacted]"' else before -> field end$$,
                layout.redacted) end,
            'exit_if_store_changed', case when layout.store_column is not null then format(
                'exit fast_path when %L = any (changed);', layout.store_column) end,
            'or_only_ignored', 'or changed <@ ' || quote_literal(nullif(layout.ignored, '{}'))))
$generator$;
