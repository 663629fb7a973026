-- exposure_source(topic) -> (resource, is_rows)
-- What an exposure's topic selects, looking through an alias.
--   is_rows  whether it takes a table's rows. Otherwise it takes only emitted events, whose fields nobody has declared.
create or replace function rowcast.exposure_source(topic text, out resource text, out is_rows boolean)
language sql stable set search_path = pg_catalog, pg_temp as $$
    select split_part(source, '.', 1),
           split_part(source, '.', 2) in ('', '*', 'created', 'updated', 'deleted', 'truncated', 'snapshot', 'erased')
    from coalesce((select a.topic from rowcast.aliases a where a.type = exposure_source.topic), topic) source
$$;
