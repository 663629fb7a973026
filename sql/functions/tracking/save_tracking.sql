-- save_tracking(relation, resource, key, ...) -> (saved_resource, statements)
-- The part of `track` that runs as Rowcast's owner: checks and stores the options, and generates the trigger function.
-- It returns the statements that need the table's owner, for `track` to run.
create or replace function rowcast.save_tracking(
    relation regclass, resource text, key text[], exclude text[], redact text[], ignore text[], store_column text,
    number_column text, name_column text, is_strict boolean, include text[], show text[], store_via text,
    out saved_resource text, out statements text[]
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    earlier rowcast.trackings;
    original regclass;
    tracking rowcast.trackings;
    chosen record;
    rules rowcast.column_rules;
begin
    perform rowcast.check_owner(relation, session_user), rowcast.recover_trackings(), rowcast.check_trackable(relation);
    if store_column is not null and store_via is not null then
        perform rowcast.refuse('store_via', 'store_column and store_via can''t be combined',
            'Use store_column if the table holds its store itself.');
    end if;
    earlier := rowcast.tracking_of(relation);
    tracking := row(
        coalesce(earlier.id, rowcast.new_tracking_id()), relation::text, rowcast.resource_for(relation, resource, earlier.id),
        coalesce(key, rowcast.primary_key(relation, rowcast.column_names(relation)), '{}'), key is null,
        coalesce(exclude, '{}'), coalesce(redact, '{}'), redact is null, coalesce(ignore, '{}'),
        coalesce(store_column, store_via), number_column, name_column, coalesce(is_strict, false), now());
    chosen := rowcast.choose_hidden_columns(tracking, rowcast.predecessor_of(relation), relation, include, show);
    tracking.redact := chosen.redact;
    rules := chosen.rules;
    rules.store_via := nullif(store_via is not null, false);
    rules.trigger_argument := coalesce(
        (rowcast.column_rules_of(tracking.id)).trigger_argument, rowcast.trigger_argument(tracking.table_name));
    perform rowcast.check_columns(tracking, rules, relation), rowcast.announce_hidden_columns(tracking, rules);

    -- A tool has swapped a copy in under the original's name. The original must not go on with the copy's options,
    -- and dropping the function takes the triggers off both.
    original := rowcast.tracked_relation(tracking.id);
    if original <> relation then
        perform rowcast.check_owner(original, session_user);
        raise notice '% takes over the tracking of %, which is no longer tracked', relation, original;
        perform rowcast.drop_capture(tracking.id);
    end if;

    -- Trackings of earlier tables with this name have been superseded.
    perform rowcast.forget_tracking(t.id) from rowcast.trackings t
    where case when t.table_name = tracking.table_name and t.id <> tracking.id then rowcast.tracked_relation(t.id) is null end;
    delete from rowcast.trackings where id = tracking.id;
    delete from rowcast.later_secrets where tracking_id = tracking.id;
    insert into rowcast.trackings overriding system value select (tracking).*;
    update rowcast.tracked_schemas set left_out = array_remove(left_out, relation::text)
    where relation::text = any (left_out);
    statements := rowcast.stray_trigger_statements(relation);
    perform rowcast.drop_marks(tracking.id);
    perform rowcast.save_column_rules(tracking.id, rules), rowcast.start_notes(tracking.id);
    perform rowcast.compile_capture(tracking, relation);
    perform rowcast.share_capture(tracking.id, relation);
    saved_resource := tracking.resource;
    statements := statements || rowcast.prepare_marks(tracking, relation) || rowcast.trigger_statements(tracking.id, relation);
end
$$;
