-- code_to_watch_parents(family, value) -> text
-- Part of a trigger function: the expression `value`, with the OIDs of the table's parents planned into it (see
-- planned_relation). It gives null if one of them is no longer tracked.
create or replace function rowcast.code_to_watch_parents(family rowcast.family, value text) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select coalesce(
        'case when ' || string_agg(format('rowcast.planned_relation(%s) <> tg_relid', parent_tracking_id), ' and ')
            || ' then ' || value || ' end',
        value)
    from unnest(family.path)
$generator$;
