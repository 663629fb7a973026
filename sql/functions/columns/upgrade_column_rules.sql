-- upgrade_column_rules(tracking, relation) -> void
-- Gives column rules to a tracking that release 1.0 made without them. It takes no lock on the table, and what is
-- recorded stays as it is, except that columns named after a hidden one are hidden if they were added since `track`.
-- The relation is null if the table is gone.
create or replace function rowcast.upgrade_column_rules(tracking rowcast.trackings, relation regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    names constant text[] := coalesce(rowcast.column_names(relation), '{}');
    marked constant text[] := rowcast.marked_columns(tracking);
    present constant text[] := coalesce(rowcast.follow_marks(tracking.id, relation, names, marked), '{}');
    hidden constant text[] := array_remove(
        tracking.exclude || tracking.redact
        || rowcast.follow_marks(tracking.id, relation, names, tracking.exclude || tracking.redact), null);
    -- 1.0 kept no list of columns. New ones go last, so the last whose catalog row is no newer than the trigger's
    -- options shows where the list ended.
    known_count constant integer := (
        select coalesce(max(a.attnum), 0) from pg_attribute a, rowcast.trackings t
        where a.attrelid = relation and t.id = tracking.id
          and (age(a.xmin) >= age(t.xmin) or a.attname = any (present)));
    rules rowcast.column_rules;
begin
    rules.show := '{}';
    rules.kept_excluded := '{}';
    rules.kept_redacted := '{}';
    rules.table_oid := relation;
    rules.trigger_argument := rowcast.trigger_argument(tracking.table_name);
    rules.names_by_number := array(
        select case when name = any (present) then marked[array_position(present, name)]
                    when n <= known_count or not rowcast.is_named_after(name, hidden) then name end
        from unnest(names) with ordinality c (name, n) order by n);
    rules.visible := array(
        select name from unnest(names, rules.names_by_number) c (name, tracked)
        where tracked is not null and name <> all (hidden)
          and name not in (select s.column_name from rowcast.later_secrets s where s.tracking_id = tracking.id));
    -- The default redaction has grown since 1.0, and what it gained applies to these columns from the next `track`.
    rules.not_secret := array(
        select name from unnest(rules.visible) name
        where rowcast.looks_secret(relation, name) and rowcast.snake_case(name)
            !~ 'pass_?(word|phrase|code)|passwd|pwd|secret|token|credential|(priv(ate)?|api|access|signing|encryption)_?key');
    -- A missing mark is put down to a dropped column only if the table has one.
    rules.dropped := array(
        select tracked from unnest(marked, present) c (tracked, name)
        where name is null and array_position(names, tracked) is null and array_position(names, null) is not null order by 1);
    perform rowcast.save_column_rules(tracking.id, rules), rowcast.start_notes(tracking.id);
end
$$;
