-- layout_of(tracking, relation) -> layout
-- Applies a tracking's options to its table as it is now.
create or replace function rowcast.layout_of(tracking rowcast.trackings, relation regclass) returns rowcast.layout
language plpgsql stable strict set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
declare
    names constant text[] := rowcast.column_names(relation);
    layout rowcast.layout;
    attnums integer[];
    shown text[];
begin
    layout.table_name := relation::text;
    layout.resource := tracking.resource;
    layout.ignored := tracking.ignore;
    select coalesce(array_agg(name) filter (where treatment = 'shown'), '{}'),
           coalesce(array_agg(name) filter (where treatment = 'redacted'), '{}'),
           coalesce(array_agg(name) filter (where treatment = 'omitted'), '{}'),
           coalesce(array_agg(number) filter (where treatment <> 'omitted'), '{}')
    into shown, layout.redacted, layout.omitted, attnums
    from rowcast.classify_columns(tracking, relation);
    layout.fields := array(select f from unnest(shown || layout.redacted) f order by convert_to(f, 'UTF8'));
    layout.settings := rowcast.output_settings(relation, attnums);

    if tracking.key_is_primary then
        layout.key := coalesce(rowcast.primary_key(relation, names), tracking.key);
    else
        layout.key := array(
            select coalesce(present, tracked)
            from unnest(rowcast.follow_marks(tracking.id, relation, names, tracking.key), tracking.key) k (present, tracked));
    end if;
    -- With store_via no column holds the store, so an event is `unassigned` unless the row's parent is found.
    if tracking.store_column is not null and (rowcast.column_rules_of(tracking.id)).store_via is not true then
        layout.store_column := rowcast.store_column_now(tracking, relation, names);
    end if;

    -- A hidden column must not come out as an id, a store or a label either.
    if not layout.key <@ shown then
        layout.key := '{}';
    end if;
    if array_position(shown, layout.store_column) is null and tracking.store_column is not null then
        layout.store_column := '';
    end if;
    layout.number_column := case when tracking.number_column = any (shown) then tracking.number_column end;
    layout.name_column := case when tracking.name_column = any (shown) then tracking.name_column end;
    return layout;
end
$$;
