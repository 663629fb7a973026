-- planned_columns(relation) -> text
-- A digest of the names and types of a table's columns. It is declared immutable for the same reason as planned_relation.
create or replace function rowcast.planned_columns(relation regclass) returns text
language sql immutable set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
    select encode(sha256(convert_to(
        array_agg(array[attname::text, atttypid::regtype::text] order by attnum)::text, getdatabaseencoding())), 'hex')
    from pg_attribute where attrelid = relation and attnum > 0 and not attisdropped
$$;
