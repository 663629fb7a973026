-- track_call(tracking, relation) -> text
-- The statement that tracks the table with the options it has, naming columns as they are called now. Running it
-- reveals no column that is hidden at present, so it excludes those in doubt.
create or replace function rowcast.track_call(tracking rowcast.trackings, relation regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
    with columns as (
        select name, case
            when reason = 'virtual' or treatment = 'shown' then reason
            when name = any (tracking.exclude) then 'exclude'
            when name = any (tracking.redact) and treatment = 'redacted' and not tracking.redacts_by_name then 'redact'
            -- `track` keeps these hidden by itself.
            when reason in ('derived', 'kept') or treatment = 'redacted' and tracking.redacts_by_name then null
            when treatment = 'omitted' then 'exclude'
            when not tracking.redacts_by_name then 'redact'
            when not rowcast.looks_secret(relation, name) then 'exclude' end as option
        from rowcast.classify_columns(tracking, relation)
    ), lists as (
        select array(select name from columns where option = 'exclude') as excluded,
               array(select name from columns where option = 'redact') as to_redact,
               array(select name from columns where option is null or option = 'redact') as included
    )
    select format('select rowcast.track(%L, %s)', relation, concat_ws(', ',
        'resource => ' || quote_literal(tracking.resource),
        case when not tracking.key_is_primary
                  or rules.include is not null and not rowcast.primary_key(relation, rowcast.column_names(relation)) <@ included
             then 'key => ' || quote_literal(l.key) end,
        case when rules.include is null then 'exclude => ' || quote_literal(nullif(excluded, '{}'))
             else 'include => ' || quote_literal(included) end,
        case when not tracking.redacts_by_name then 'redact => ' || quote_literal(to_redact) end,
        'show => ' || quote_literal(nullif(
            array(select s from unnest(rules.show) s where s = any (l.fields) and s <> all (l.redacted)), '{}')),
        'ignore => ' || quote_literal(nullif(array(select i from unnest(tracking.ignore) i where i in (select name from columns)), '{}')),
        case when rules.store_via then 'store_via => ' else 'store_column => ' end
            || quote_literal(rowcast.store_column_now(tracking, relation, rowcast.column_names(relation))),
        'number_column => ' || quote_literal(l.number_column),
        'name_column => ' || quote_literal(l.name_column),
        case when tracking.strict then 'strict => true' end))
    from lists, rowcast.layout_of(tracking, relation) l, rowcast.column_rules_of(tracking.id) rules
$$;
