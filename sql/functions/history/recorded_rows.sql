-- recorded_rows(relation, at, store) -> rows of jsonb
-- The part of rows_at that runs as Rowcast's owner: the table's rows at that time, with only the fields that are known.
create or replace function rowcast.recorded_rows(relation regclass, at timestamptz, store text) returns setof jsonb
language plpgsql stable security definer
set search_path = pg_catalog, pg_temp set quote_all_identifiers = off set timezone = 'UTC' set datestyle = iso
set intervalstyle = iso_8601 set extra_float_digits = 1 set lc_monetary = 'C' as $$
declare
    tracking constant rowcast.trackings := rowcast.tracking_of(relation);
    cure constant text := format('After `rowcast backfill %s --restart`, the times from then on can be read.', relation);
    layout rowcast.layout;
    unknown text[];
    known text[];
    names text[];
    needs_value text;
    -- For each column whose value in rows from before it was added is known, that value.
    added_values jsonb;
    start text;
    partition_emptied text collate "C";
    last record;
    fields jsonb;
begin
    if rowcast.tracked_relation(tracking.id) is distinct from relation then
        perform rowcast.refuse('row_type', format('%s is not tracked', relation));
    end if;
    layout := rowcast.layout_of(tracking, relation);
    if layout.key = '{}' then
        perform rowcast.refuse('row_type', format('%s has no key, so its events can''t be told apart by row', relation),
            'Give it a primary key, or track it with `key`.');
    end if;
    -- A change to an ignored column alone records nothing, so its last recorded value may be out of date.
    unknown := array(select unnest(layout.omitted || layout.redacted || layout.ignored) except select unnest(layout.key));
    select array_agg(name), array_agg(name) filter (where name <> all (unknown)),
           min(name) filter (where name = any (unknown) and not type_is_nullable),
           coalesce(jsonb_object_agg(name, added_value) filter (
               where name <> all (unknown) and (added_value is not null or (is_nullable and not has_default))), '{}')
    into names, known, needs_value, added_values
    from rowcast.restorable_columns(relation);
    if needs_value is not null then
        raise data_exception using message = format(
            'Column %I of %s is hidden or ignored, and its type does not allow null', needs_value, relation);
    end if;

    start := rowcast.history_start(tracking, relation, at, store);
    select max(w.place collate "C") into partition_emptied from rowcast.table_writes(tracking, relation, '{truncated}', start, at, null) w;
    if (rowcast.lost_event_counts()).unacknowledged > 0 then
        raise data_exception using message = format('Events were lost, and some may be those of %s', relation),
            hint = 'Run `rowcast doctor`.';
    end if;

    for last in select * from rowcast.last_writes(tracking, relation, layout, start, at, store) loop
        if last.is_cut then
            raise data_exception using message = format(
                'Event %s was cut or has no key, so it does not hold a whole row of %s', last.place, relation);
        elsif last.place < partition_emptied then
            raise data_exception using hint = cure, message = format(
                'A partition of %s was truncated after event %s, and the log can''t tell whether it held that row', relation, last.place);
        end if;
        fields := last.data - unknown;
        if not fields ?& known then
            -- A field that is no column now may be the missing column under an earlier name.
            if fields - names = '{}' then
                fields := added_values || fields;
            end if;
            if not fields ?& known then
                raise data_exception using hint = cure, message = format(
                    'Event %s has no value for %s of %s, as after a column is added, renamed or shown', last.place,
                    (select string_agg(quote_ident(name), ', ') from unnest(known) name where not fields ? name), relation);
            end if;
        end if;
        -- Under earlier options, a column that is shown now may have been redacted.
        if last.occurred_at < tracking.tracked_at and fields @? 'strict $.* ? (@ == "[redacted]")' then
            fields := fields - array(select key from jsonb_each(fields) where value = '"[redacted]"');
        end if;
        return next fields;
    end loop;
end
$$;
