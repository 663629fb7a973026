-- column_faults(tracking, relation) -> rows of text
-- How the table's columns have drifted from those that its options name.
create or replace function rowcast.column_faults(tracking rowcast.trackings, relation regclass) returns setof text
language sql stable set search_path = pg_catalog, pg_temp as $$
    with live as (select rowcast.column_names(relation) as names), named as (
        select o.role, o.marked, o.if_gone, c.tracked, c.present, c.tracked = any (array_remove(names, null)) as name_exists
        from live, lateral (values
            ('excluded', true, tracking.exclude, null),
            ('redacted', true, tracking.redact, null),
            ('key', true, case when tracking.key_is_primary then '{}' else tracking.key end, 'events have no resource id'),
            ('store', true, array_remove(array[tracking.store_column], null), 'events go to the store unassigned'),
            ('ignored', false, tracking.ignore, 'it is not ignored under any new name'),
            ('number', false, array_remove(array[tracking.number_column], null), 'events have no number'),
            ('name', false, array_remove(array[tracking.name_column], null), 'events have no display name')
        ) o (role, marked, columns, if_gone),
        unnest(o.columns, rowcast.follow_marks(tracking.id, relation, names, o.columns)) c (tracked, present)
    )
    select fault from named, lateral (select case
        when marked and present <> tracked then format('The %s column %I was renamed to %I', role, tracked, present)
        when not name_exists and (present is null or not marked) and if_gone is not null
            then format('The %s column %I is gone, so %s', role, tracked, if_gone)
        when marked and present is null and name_exists
            and not exists (select from pg_attribute where attrelid = relation and attname = tracked and attgenerated = 'v')
            then format('The %s column %I has lost its mark, so a rename would go unnoticed', role, tracked)
        end) f (fault)
    where fault is not null
    union all
    select format('The key was (%s), and is now (%s)', array_to_string(tracking.key, ', '), array_to_string(present, ', '))
    from live, coalesce(
        rowcast.primary_key(relation, names), case when tracking.key <@ names then tracking.key else '{}' end) present
    where tracking.key_is_primary and present <> tracking.key
$$;
