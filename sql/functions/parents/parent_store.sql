-- parent_store(tracking, family, source, is_old, store_before) -> text
-- For the general path: the store of a row of a table with store_via, or null if its parent can't be found. `is_old` says
-- that the row referred to this parent before the write, so that the parent may be one that has just been deleted.
-- `store_before` is what store_before_statement gave.
create or replace function rowcast.parent_store(
    tracking rowcast.trackings, family rowcast.family, source anyelement, is_old boolean, store_before text
) returns text
language plpgsql set row_security = on as $$
declare
    query text;
    tried text;
    store text;
begin
    query := rowcast.code_to_look_up_store(family, '($1)', false);
    -- A query may wait for a lock while tables or columns swap names. It counts only if it would still be written so.
    while query is distinct from tried loop
        tried := query;
        begin
            execute query into store using source;
        -- `doctor` reports these.
        exception when syntax_error_or_access_rule_violation then
            store := null;
        end;
        query := rowcast.code_to_look_up_store(family, '($1)', false);
    end loop;
    if store is null and is_old and query is not null then
        store := store_before;
        if store is null then
            execute rowcast.code_to_look_up_store(family, '($1)', true) into store using source;
        end if;
    end if;
    return store;
exception
    when syntax_error_or_access_rule_violation then
        return null;
    when others then
        perform rowcast.report_fault(tracking, sqlstate, 'Its parent could not be read, so its event goes to the store unassigned.');
        return null;
end
$$;
