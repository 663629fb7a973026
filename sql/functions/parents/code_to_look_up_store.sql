-- code_to_look_up_store(family, row_name, use_notes, extra_condition) -> text
-- A query for the store of a row's parent, which gives null or no row if a parent on the way is missing. With
-- `use_notes`, a missing parent is looked for in deleted_parents. `extra_condition` is put to the nearest parent, p1.
-- Null if the family has no path.
create or replace function rowcast.code_to_look_up_store(
    family rowcast.family, row_name text, use_notes boolean, extra_condition text default null
) returns text
language plpgsql stable as $$
declare
    hops constant integer := cardinality(family.path);
    child_name text;
    query text;
    store text;
begin
    if hops is null then
        return null;
    end if;
    store := format('rowcast.usable_store(%s)', rowcast.code_to_print_column('p' || hops, family.path[hops].parent, family.store_column));
    for hop in reverse hops .. 1 loop
        child_name := case hop when 1 then row_name else 'p' || hop - 1 end;
        query := concat(
            'select ', store, ' ', rowcast.code_to_match_parent(family.path[hop], 'p' || hop, child_name),
            case hop when 1 then ' and ' || extra_condition end);
        store := case when use_notes
            then format('coalesce((%s), rowcast.noted_store(%s))', query, rowcast.code_to_name_parent(family.path[hop], child_name, true))
            else format('(%s)', query) end;
    end loop;
    return case when use_notes then 'select ' || store else query end;
end
$$;
