-- exposed_columns(exposure) -> jsonb
-- The fields that an exposure's events have now, in their listed order, as [{name, type, nullable}].
-- The type is null where no one column gives it: for an emitted event, or for tables that disagree.
create or replace function rowcast.exposed_columns(exposure rowcast.exposures) returns jsonb
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
    with sources as materialized (
        select relation::oid, false as is_view from rowcast.source_tables(exposure.resource)
        where (rowcast.exposure_source(exposure.topic)).is_rows
        union all
        select c.oid, true from pg_class c join pg_namespace n on n.oid = c.relnamespace
        where n.nspname = (parse_ident(exposure.lookup))[1]::name and c.relname = (parse_ident(exposure.lookup))[2]::name
    )
    select coalesce(jsonb_agg(jsonb_build_object(
        'name', field, 'type', rowcast.describe_type(found.type_id), 'nullable', is_view or found.nullable is not false
    ) order by place), '[]')
    from rowcast.exposure_in_force(exposure) in_force, unnest(exposure.fields) with ordinality listed (field, place),
    lateral (select field = any (in_force.lookup_fields)) origin (is_view),
    lateral (
        select count(*), case when count(distinct atttypid) = 1 then min(atttypid) end as type_id, bool_or(not attnotnull) as nullable
        from sources s join pg_attribute a on a.attrelid = s.relation
        where s.is_view = origin.is_view and a.attname = field::name and a.attnum > 0 and not a.attisdropped
    ) found
    where is_view or (field = any (in_force.source_fields) and (found.count > 0 or not exposure.is_from_table))
$$;
