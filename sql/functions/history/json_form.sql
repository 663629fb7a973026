-- json_form(type_id) -> text
-- How a column's JSON in an event relates to its value, which decides how it is read back:
--   plain        the JSON gives the value
--   json         it is json or jsonb, whose null looks like SQL's
--   nested_json  it has such values in a composite
--   json_array   it has them in an array, where one that is an array itself looks like another dimension
--   hstore       it is an hstore, recorded as an object
--   cast         it is, or holds, another type with a cast to json, and nothing says that the cast loses nothing
create or replace function rowcast.json_form(type_id oid) returns text
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
    with recursive parts (id, in_array, is_nested) as (
        select type_id, false, false
        union
        select inside.id, p.in_array or inside.is_element, p.is_nested or t.typtype <> 'd'
        from parts p join pg_type t on t.oid = p.id, lateral (
            select t.typbasetype, false where t.typtype = 'd'
            union all
            select t.typelem, true where t.typtype <> 'd' and t.typelem <> 0 and t.typlen = -1
            union all
            select atttypid, false from pg_attribute where attrelid = t.typrelid and attnum > 0 and not attisdropped
        ) inside (id, is_element)
    )
    select coalesce(form, 'plain') from (
        select case when p.id in ('json'::regtype, 'jsonb'::regtype)
                    then case when p.in_array then 'json_array' when p.is_nested then 'nested_json' else 'json' end
                    when t.typtype in ('b', 'e', 'r', 'm')
                        and exists (select from pg_cast where castsource = p.id and casttarget = 'json'::regtype)
                    then case when t.typname = 'hstore' and not p.is_nested then 'hstore' else 'cast' end
               end
        from parts p join pg_type t on t.oid = p.id
    ) forms (form)
    order by array_position('{cast, json_array}', form), form limit 1
$$;
