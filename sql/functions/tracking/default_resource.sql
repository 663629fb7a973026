-- default_resource(relation) -> text
-- The table's name in snake_case, or null if that is not a valid resource name.
create or replace function rowcast.default_resource(relation regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select derived from pg_class, rowcast.snake_case(relname) derived
    where oid = relation and derived collate "C" ~ '[a-z]' and length(derived) <= 150
$$;
