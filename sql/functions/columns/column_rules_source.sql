-- column_rules_source(rules) -> text
-- The body of the function that stores these rules. They are kept as JSON so that their type can gain fields.
create or replace function rowcast.column_rules_source(rules rowcast.column_rules) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select format('select %L::pg_catalog.jsonb', jsonb_strip_nulls(to_jsonb(rules)))
$$;
