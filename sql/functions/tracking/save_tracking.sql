-- save_tracking(relation, resource, key, ...) -> (saved_resource, statements)
-- The half of `track` that needs Rowcast's owner: checks and stores the options, and generates the trigger function.
-- It returns the statements that need the table's owner, for `track` to run.
create or replace function rowcast.save_tracking(
    relation regclass, resource text, key text[], exclude text[], redact text[], ignore text[], store_column text,
    number_column text, name_column text, is_strict boolean, out saved_resource text, out statements text[]
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    names text[];
    earlier rowcast.trackings;
    tracking rowcast.trackings;
begin
    perform rowcast.check_owner(relation, session_user), rowcast.check_trackable(relation);
    names := rowcast.column_names(relation);
    earlier := rowcast.tracking_of(relation);
    tracking := row(
        coalesce(earlier.id, nextval(pg_get_serial_sequence('rowcast.trackings', 'id'))), relation::text,
        rowcast.resource_for(relation, resource, earlier.id),
        coalesce(key, rowcast.primary_key(relation, names), '{}'), key is null,
        coalesce(exclude, '{}'), coalesce(redact, '{}'), redact is null, coalesce(ignore, '{}'),
        store_column, number_column, name_column, coalesce(is_strict, false), now());
    if tracking.redacts_by_name then
        -- A secret that the rule caught stays caught, whatever it has been renamed to.
        tracking.redact := array(
            select name from unnest(names) name
            where name <> all (tracking.exclude) and (rowcast.looks_secret(name) or (
                earlier.redacts_by_name and name = any (
                    rowcast.follow_marks(earlier.id, relation, names, earlier.redact)
                    || rowcast.follow_later_secrets(earlier.id, relation, names)))));
    end if;
    perform rowcast.check_columns(tracking, relation);

    if tracking.redacts_by_name and tracking.redact <> '{}' then
        raise notice 'Rowcast redacts these columns of %, going by their names: %',
            relation, array_to_string(tracking.redact, ', ')
            using hint = 'An explicit redact list replaces this rule.';
    end if;
    if tracking.key && (tracking.exclude || tracking.redact) then
        raise notice 'Events of % have no resource id, as its key is excluded or redacted', relation
            using hint = 'Name other columns with key => ''{...}''.';
    end if;

    delete from rowcast.trackings where id = tracking.id;
    delete from rowcast.later_secrets where tracking_id = tracking.id;
    insert into rowcast.trackings overriding system value select (tracking).*;
    update rowcast.tracked_schemas set left_out = array_remove(left_out, relation::text)
    where relation::text = any (left_out);
    perform rowcast.drop_marks(tracking.id);
    perform rowcast.compile_capture(tracking, relation);
    perform rowcast.share_capture(tracking.id, relation);
    saved_resource := tracking.resource;
    statements := rowcast.prepare_marks(tracking, relation) || rowcast.trigger_statements(tracking.id, relation);
end
$$;
