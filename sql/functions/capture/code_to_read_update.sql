-- code_to_read_update(tracking, target, layout) -> text
-- Part of a trigger function: sets `data`, `changed` and `previous` for an UPDATE. It returns from the trigger if
-- nothing changed but ignored columns, and leaves the fast path if the row may have moved to another store.
create or replace function rowcast.code_to_read_update(tracking rowcast.trackings, target regclass, layout rowcast.layout)
returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select rowcast.fill_template($code$
            data := to_jsonb(new){{minus_omitted}};
            {{compare}}
            {{exit_if_store_changed}}
            if changed is null {{or_only_ignored}} then
                return new;
            end if;$code$,
        jsonb_build_object(
            'minus_omitted', ' - ' || quote_literal(nullif(layout.omitted, '{}')) || '::text[]',
            'compare', rowcast.code_to_compare(tracking, target, layout),
            'exit_if_store_changed', 'exit fast_path when ' || quote_literal(layout.store_column) || ' = any (changed);',
            'or_only_ignored', 'or changed <@ ' || quote_literal(nullif(layout.ignored, '{}'))))
$generator$;
