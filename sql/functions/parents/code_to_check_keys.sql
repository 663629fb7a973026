-- code_to_check_keys(family, target) -> text
-- Part of a trigger function: leaves the fast path if an UPDATE changes the row's parent, or a key that its children
-- refer to. Null if the table has neither.
create or replace function rowcast.code_to_check_keys(family rowcast.family, target regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select 'exit fast_path when record_image_ne(row('
        || string_agg(rowcast.code_to_name_column('new', target, number), ', ') || '), row('
        || string_agg(rowcast.code_to_name_column('old', target, number), ', ') || '));'
    from unnest(rowcast.family_columns(family)) number
$generator$;
