-- expose(type, topic, fields, filter, key, lookup, description) -> void
-- Makes a public event, with only these fields, for each event that matches the topic and filter. Repeating it
-- replaces the declaration. It runs as its caller, whose search_path finds the view and who must be able to read it.
create or replace function rowcast.expose(
    type text, topic text, fields text[], filter text default null, key text default null, lookup text default null,
    description text default null
) returns void
language plpgsql as $$
declare
    relation pg_catalog.regclass;
begin
    if lookup is not null then
        begin
            relation := pg_catalog.to_regclass(lookup);
        exception
            when insufficient_privilege then
                perform rowcast.refuse('lookup', pg_catalog.format('Role %I may not use the schema of %s', current_user, lookup));
            when syntax_error_or_access_rule_violation or feature_not_supported then
                relation := null;
        end;
        if relation is null then
            perform rowcast.refuse('lookup', pg_catalog.format('There is no view %s', lookup),
                'Create it first, and name it with its schema if that is not on the search_path.');
        elsif not pg_catalog.has_any_column_privilege(relation, 'select') then
            perform rowcast.refuse('lookup', pg_catalog.format('Role %I may not read %s', current_user, lookup));
        end if;
    end if;
    perform rowcast.save_exposure(type, topic, fields, filter, key, relation, description);
end
$$;
