-- layout_of(tracking, relation) -> layout
-- Applies a tracking's options to its table as it is now. A secret is hidden both where its mark leads and
-- under the name it had, so neither a rename nor a replacement column lets it out.
create or replace function rowcast.layout_of(tracking rowcast.trackings, relation regclass) returns rowcast.layout
language plpgsql stable strict set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
declare
    names constant text[] := rowcast.column_names(relation);
    excluded constant text[] := tracking.exclude || rowcast.follow_marks(tracking.id, relation, names, tracking.exclude);
    redacted constant text[] := tracking.redact || rowcast.follow_marks(tracking.id, relation, names, tracking.redact)
        || case when tracking.redacts_by_name then rowcast.follow_later_secrets(tracking.id, relation, names) end;
    virtual constant integer[] := array(select attnum from pg_attribute where attrelid = relation and attgenerated = 'v');
    layout rowcast.layout := row(
        relation::text, tracking.resource, '{}', '{}', '{}', '{}', tracking.ignore, null, null, null, null);
    attnums integer[] := '{}';
    shown text[] := '{}';
begin
    for n in 1 .. cardinality(names) loop
        continue when names[n] is null;
        if names[n] = any (excluded) or n = any (virtual) then
            layout.omitted := layout.omitted || names[n];
            continue;
        end if;
        attnums := attnums || n;
        if names[n] = any (redacted) or (tracking.redacts_by_name and rowcast.looks_secret(names[n])) then
            layout.redacted := layout.redacted || names[n];
        else
            shown := shown || names[n];
        end if;
    end loop;
    layout.fields := array(select f from unnest(shown || layout.redacted) f order by convert_to(f, 'UTF8'));
    layout.settings := rowcast.output_settings(relation, attnums);

    if tracking.key_is_primary then
        layout.key := coalesce(rowcast.primary_key(relation, names), tracking.key);
    else
        layout.key := array(
            select coalesce(present, tracked)
            from unnest(rowcast.follow_marks(tracking.id, relation, names, tracking.key), tracking.key) k (present, tracked));
    end if;
    if tracking.store_column is not null then
        layout.store_column := coalesce(
            (rowcast.follow_marks(tracking.id, relation, names, array[tracking.store_column]))[1], tracking.store_column);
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
