-- code_to_clear_omitted(layout, target, family) -> text
-- Part of a trigger function: sets the omitted columns of NEW and OLD to null. Otherwise converting the row to JSON
-- would read their large values from disk, only to drop them. Domains are skipped, as one may forbid null,
-- and so are the keys that store_via follows.
create or replace function rowcast.code_to_clear_omitted(layout rowcast.layout, target regclass, family rowcast.family)
returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select string_agg(format('new.%1$s := null; old.%1$s := null;', rowcast.quote_field(a.attname)), ' ' order by a.attnum)
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    where a.attrelid = target and a.attname = any (layout.omitted) and a.attgenerated <> 'v' and t.typtype <> 'd'
      and a.attnum <> all (rowcast.family_columns(family))
$$;
