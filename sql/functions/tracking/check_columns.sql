-- check_columns(tracking, relation) -> void
-- Refuses options that name a column which the table lacks, or which they also hide.
create or replace function rowcast.check_columns(tracking rowcast.trackings, relation regclass) returns void
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    names constant text[] := array_remove(rowcast.column_names(relation), null);
    option text;
    name text;
    shows_value boolean;
begin
    for option, shows_value, name in
        select o.option, o.shows_value, unnest(o.columns) from (values
            ('exclude', false, tracking.exclude), ('redact', false, tracking.redact), ('ignore', false, tracking.ignore),
            ('key', true, case when not tracking.key_is_primary then tracking.key end),
            ('store_column', true, array_remove(array[tracking.store_column], null)),
            ('number_column', true, array_remove(array[tracking.number_column], null)),
            ('name_column', true, array_remove(array[tracking.name_column], null))
        ) o (option, shows_value, columns)
    loop
        if array_position(names, name) is null then
            perform rowcast.refuse(option, format('%s has no column %L, which %s names', relation, name, option),
                format('Its columns are %s.', array_to_string(names, ', ')));
        elsif shows_value and name = any (tracking.exclude || tracking.redact) then
            perform rowcast.refuse(option,
                format('%s would show the column %I, which is excluded or redacted', option, name),
                'Choose another column, or give exclude and redact lists without it.');
        elsif shows_value and exists (
            select from pg_attribute where attrelid = relation and attname = name and attgenerated = 'v'
        ) then
            perform rowcast.refuse(option, format('%s names the virtual column %I, which triggers can''t read', option, name));
        end if;
    end loop;
end
$$;
