-- check_columns(tracking, rules, relation) -> void
-- Refuses options that name a column which the table lacks, or that would show a column which is hidden.
create or replace function rowcast.check_columns(tracking rowcast.trackings, rules rowcast.column_rules, relation regclass)
returns void
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    names constant text[] := array_remove(rowcast.column_names(relation), null);
    option text;
    name text;
    shows_value boolean;
begin
    if rules.include is not null and tracking.exclude <> '{}' then
        perform rowcast.refuse('include', 'include and exclude can''t be combined',
            'Leave the columns to exclude out of the include list.');
    end if;
    for option, shows_value, name in
        select o.option, o.shows_value, unnest(o.columns) from (values
            ('exclude', false, tracking.exclude), ('redact', false, tracking.redact), ('ignore', false, tracking.ignore),
            ('include', false, rules.include), ('show', false, rules.show),
            ('key', true, case when not tracking.key_is_primary then tracking.key end),
            (case when rules.store_via then 'store_via' else 'store_column' end, true, array_remove(array[tracking.store_column], null)),
            ('number_column', true, array_remove(array[tracking.number_column], null)),
            ('name_column', true, array_remove(array[tracking.name_column], null))
        ) o (option, shows_value, columns)
    loop
        if array_position(names, name) is null then
            perform rowcast.refuse(option, format('%s has no column %L, which %s names', relation, name, option),
                format('Its columns are %s.', array_to_string(names, ', ')));
        elsif (shows_value or option = 'show') and name = any (tracking.exclude || tracking.redact) then
            perform rowcast.refuse(option,
                format('%s would show the column %I, which is excluded or redacted', option, name),
                'Choose another column, or give exclude and redact lists without it.');
        elsif (shows_value or option = 'show') and name <> all (rules.include) then
            perform rowcast.refuse('include', format('include lacks the column %I, which %s names', name, option));
        elsif shows_value and name = any (rules.kept_excluded || rules.kept_redacted) then
            perform rowcast.refuse(option, format('%s would show the column %I, which is kept hidden', option, name),
                'Name it in show as well.');
        elsif shows_value and exists (
            select from pg_attribute where attrelid = relation and attname = name and attgenerated = 'v'
        ) then
            perform rowcast.refuse(option, format('%s names the virtual column %I, which triggers can''t read', option, name));
        end if;
    end loop;
    if not tracking.key <@ rules.include then
        perform rowcast.refuse('include', format('include lacks the primary key (%s)', array_to_string(tracking.key, ', ')),
            'Add it, or name other columns with key => ''{...}''.');
    end if;
end
$$;
