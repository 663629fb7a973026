-- code_to_redact(layout) -> text
-- Part of a trigger function: replaces each redacted value in `data` that is not null. Null if nothing is redacted.
create or replace function rowcast.code_to_redact(layout rowcast.layout) returns text
language sql immutable set search_path = pg_catalog, pg_temp as $generator$
    select 'data := data' || string_agg(format(
        $$ || jsonb_build_object(%1$L, case when data -> %1$L <> 'null' then '[redacted]' end)$$, name), '') || ';'
    from unnest(layout.redacted) name
$generator$;
