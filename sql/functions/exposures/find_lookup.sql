-- find_lookup(lookup) -> regclass
-- The view of this name on the caller's search_path. It refuses one that is missing, or that the caller may not read.
create or replace function rowcast.find_lookup(lookup text) returns regclass
language plpgsql stable strict as $$
declare
    relation pg_catalog.regclass;
begin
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
    elsif not pg_catalog.has_table_privilege(relation, 'select') then
        perform rowcast.refuse('lookup', pg_catalog.format('Role %I may not read %s', current_user, lookup),
            pg_catalog.format('Run: grant select on %s to %I', lookup, current_user));
    end if;
    return relation;
end
$$;
