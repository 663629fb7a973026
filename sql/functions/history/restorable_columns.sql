-- restorable_columns(relation) -> rows of (number, name, type, form, ...)
-- What rows_at and undo need to know of a table's columns. It reads only the catalogs.
-- An expression for the column's JSON, put between `reader_start` and `reader_end`, gives the value in its own type.
-- That must run with lc_monetary set to C, as capture does. A JSON null is read as SQL's, where the column allows that.
create or replace function rowcast.restorable_columns(relation regclass)
returns table (
    number smallint, name text, type text, form text, reader_start text, reader_end text,
    is_nullable boolean, type_is_nullable boolean, has_default boolean, is_generated boolean, added_value jsonb)
language sql stable set search_path = pg_catalog, pg_temp as $$
    select a.attnum, a.attname::text, c.type, c.form,
           case when c.form = 'json' and not c.is_nullable then '('
                else '(select v from pg_catalog.jsonb_to_record(pg_catalog.jsonb_build_object(''v'', '
                     || case when c.form in ('cast', 'json_array', 'hstore') then 'rowcast.restorable_json(' else '' end end,
           case when c.form = 'json' and not c.is_nullable then ')::' || c.type
                else case when c.form in ('cast', 'json_array', 'hstore') then format(', %L, %L)', c.form, a.attname) else '' end
                     || format(')) typed (v %s))', c.type) end,
           c.is_nullable, d.type_is_nullable, a.atthasdef or a.attidentity <> '' or t.typdefault is not null, a.attgenerated <> '',
           -- What the rows that were there got when the column was added with a default. A table rewrite forgets it.
           case when a.atthasmissing then to_jsonb(a.attmissingval) -> 0 end
    from pg_attribute a join pg_type t on t.oid = a.atttypid, lateral (
        with recursive domains as (
            select t.typbasetype, t.typnotnull
            union all
            select base.typbasetype, base.typnotnull from domains join pg_type base on base.oid = domains.typbasetype)
        select not bool_or(typnotnull) from domains
    ) d (type_is_nullable), lateral (
        select format_type(a.atttypid, a.atttypmod), rowcast.json_form(a.atttypid), d.type_is_nullable and not a.attnotnull offset 0
    ) c (type, form, is_nullable)
    where a.attrelid = relation and a.attnum > 0 and not a.attisdropped
    order by a.attnum
$$;
