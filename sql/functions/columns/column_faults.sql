-- column_faults(tracking, relation) -> rows of text
-- How the table's columns have drifted from those that its options name.
create or replace function rowcast.column_faults(tracking rowcast.trackings, relation regclass) returns setof text
language sql stable set search_path = pg_catalog, pg_temp as $$
    with live as (select rowcast.column_names(relation) as names), named as (
        select o.role, o.marked, o.if_gone, c.tracked, c.present, c.tracked = any (array_remove(names, null)) as name_exists,
               rules.table_oid <> relation and c.tracked <> all (rules.dropped) as may_be_renamed
        from live, rowcast.column_rules_of(tracking.id) rules, lateral (values
            ('excluded', true, tracking.exclude || rules.kept_excluded, null),
            ('redacted', true, tracking.redact || rules.kept_redacted, null),
            ('included', true, coalesce(rules.include, '{}'), null),
            ('key', true, case when tracking.key_is_primary then '{}' else tracking.key end, 'events have no resource id'),
            ('store', true, array_remove(array[tracking.store_column], null), 'events go to the store unassigned'),
            ('ignored', false, tracking.ignore, 'it is not ignored under any new name'),
            ('number', false, array_remove(array[tracking.number_column], null), 'events have no number'),
            ('name', false, array_remove(array[tracking.name_column], null), 'events have no display name')
        ) o (role, marked, columns, if_gone),
        unnest(o.columns, rowcast.follow_marks(tracking.id, relation, names, o.columns)) c (tracked, present)
    )
    select distinct fault from named, lateral (select case
        when marked and present <> tracked then format('The %s column %I was renamed to %I', role, tracked, present)
        when not name_exists and (present is null or not marked) and if_gone is not null
            then format('The %s column %I is gone, so %s', role, tracked, if_gone)
        when marked and present is null and name_exists
            and not exists (select from pg_attribute where attrelid = relation and attname = tracked and attgenerated = 'v')
            then format('The %s column %I has lost its mark, so a rename would go unnoticed', role, tracked)
        when role in ('excluded', 'redacted') and present is null and not name_exists and may_be_renamed
            then format('The %s column %I and its mark are gone, so it may have been renamed', role, tracked)
        end) f (fault)
    where fault is not null
    union all
    select format(case reason
        when 'derived' then 'These columns were added since it was tracked, and are hidden because they are named after '
            'a hidden one: %s. Tracking again keeps them hidden, unless the option show names them'
        else 'These columns are left out, because Rowcast can''t be sure that they are not hidden ones under new names: %s. '
            'Track it again. The statement given keeps them out, so edit it to record those that are harmless'
        end, string_agg(quote_ident(name), ', ' order by number))
    from rowcast.classify_columns(tracking, relation)
    -- A later column needs no report if it took a hidden one's name, which is reported above, or if the default
    -- redaction covers it anyway.
    where reason = 'doubt' or reason = 'derived' and name <> all (tracking.exclude || tracking.redact)
        and not (treatment = 'redacted' and tracking.redacts_by_name and rowcast.looks_secret(relation, name))
    group by reason
    union all
    select format('The key was (%s), and is now (%s)', array_to_string(tracking.key, ', '), array_to_string(present, ', '))
    from live, coalesce(
        rowcast.primary_key(relation, names), case when tracking.key <@ names then tracking.key else '{}' end) present
    where tracking.key_is_primary and present <> tracking.key
$$;
