-- parent_access_faults(family) -> rows of (fault, cure)
-- What keeps the current role, which is Rowcast's owner, from reading every row of the parents on a family's path.
create or replace function rowcast.parent_access_faults(family rowcast.family) returns table (fault text, cure text)
language sql stable rows 1 set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
    with parents as (
        select l.parent, c.relnamespace::regnamespace as home, array(
            select attname from pg_attribute
            where attrelid = l.parent
              and attnum = any (l.parent_columns || coalesce(family.path[hop + 1].child_columns, array[family.store_column]))
              and not has_column_privilege(l.parent, attnum, 'select')
            order by attnum) as unreadable
        from generate_subscripts(family.path, 1) hop, unnest(family.path[hop : hop]) l, pg_class c where c.oid = l.parent
    )
    select format('Rowcast''s owner %I may not read the parent table %s', current_user, parent), concat_ws('; ',
        case when not has_schema_privilege(home, 'usage') then format('grant usage on schema %s to %I', home, current_user) end,
        case when unreadable <> '{}' then format('grant select on %s to %I', parent, current_user) end)
    from parents where unreadable <> '{}' or not has_schema_privilege(home, 'usage')
    union all
    select format('Row security hides rows of the parent table %s from Rowcast''s owner %I', parent, current_user),
           case when is_restricted then format('alter role %I bypassrls', current_user)
                else format('create policy rowcast_reads on %s for select to %I using (true)', parent, current_user) end
    from parents, lateral (
        select coalesce(bool_or(polpermissive and is_true), false) as is_open,
               coalesce(bool_or(not polpermissive and not is_true), false) as is_restricted
        -- Printing a policy's expression would wait for a lock on its table.
        from pg_policy, lateral (select polqual::text ~ '^[{]CONST .* :constvalue 1 [[][ 0]* 1 ' as is_true) q
        where polrelid = parent and polcmd in ('r', '*')
          and exists (select from unnest(polroles) role where case role when 0 then true else pg_has_role(role, 'usage') end)) p
    where row_security_active(parent) and (is_restricted or not is_open)
$$;
