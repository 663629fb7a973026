-- track_call(tracking, relation) -> text
-- The statement that tracks the table with the options it has, naming columns as they are called now.
-- A hidden column that can't be found keeps its name, so that running it is refused rather than letting a secret out.
create or replace function rowcast.track_call(tracking rowcast.trackings, relation regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select format('select rowcast.track(%L, %s)', relation, concat_ws(', ',
        'resource => ' || quote_literal(tracking.resource),
        case when not tracking.key_is_primary then 'key => ' || quote_literal(l.key) end,
        'exclude => ' || quote_literal(nullif(l.omitted || case when not followed then lost.exclude end, '{}')),
        case when not tracking.redacts_by_name
             then 'redact => ' || quote_literal(l.redacted || case when not followed then lost.redact end) end,
        'ignore => ' || quote_literal(nullif(array(select i from unnest(tracking.ignore) i where i = any (names)), '{}')),
        'store_column => ' || quote_literal(coalesce(nullif(l.store_column, ''), tracking.store_column)),
        'number_column => ' || quote_literal(l.number_column),
        'name_column => ' || quote_literal(l.name_column),
        case when tracking.strict then 'strict => true' end))
    from rowcast.layout_of(tracking, relation) l, rowcast.column_names(relation) names, lateral (
        select rowcast.tracked_relation(tracking.id) is not null as followed,
               array(select unnest(tracking.exclude) except select unnest(names)) as exclude,
               array(select unnest(tracking.redact) except select unnest(names)) as redact
    ) lost
$$;
