-- code_to_read_insert_or_delete(layout) -> text
-- Part of a trigger function: sets `type`, `data`, `changed` and `previous` for an INSERT or a DELETE.
create or replace function rowcast.code_to_read_insert_or_delete(layout rowcast.layout) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select rowcast.fill_template($code$
            data := case tg_op when 'INSERT' then to_jsonb(new) else to_jsonb(old) end{{minus_omitted}};
            type := {{resource}} || case tg_op when 'INSERT' then '.created' else '.deleted' end;
            previous := '{}';
            changed := '{}';$code$,
        jsonb_build_object(
            'minus_omitted', ' - ' || quote_literal(nullif(layout.omitted, '{}')) || '::text[]',
            'resource', quote_literal(layout.resource)))
$generator$;
