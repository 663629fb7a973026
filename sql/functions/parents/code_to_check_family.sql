-- code_to_check_family(tracking, family, value) -> text
-- Part of a trigger function: an expression that gives `value` while the function's code for its parents and children
-- is right, and otherwise null. Naming the parents makes Postgres plan it again after any DDL on them.
create or replace function rowcast.code_to_check_family(tracking rowcast.trackings, family rowcast.family, value text)
returns text
language sql stable set search_path = pg_catalog, pg_temp set datestyle = iso set timezone = 'UTC' as $generator$
    select case when tracking.store_column is null then value else rowcast.code_to_watch_parents(family, format(
        'case when rowcast.family_checksum(rowcast.planned_family(%L::rowcast.trackings)) = %L then %s end',
        tracking, rowcast.family_checksum(family), value)) end
$generator$;
