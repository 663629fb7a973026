-- store_before_statement(family, old_row) -> text
-- The store of a parent that the running statement has deleted, or null. A child's trigger can fire before its
-- parent's, and so find neither the parent nor a note, as when deleting a user cascades to both comments and posts.
--
-- The statement's own snapshot still shows the parent. PL/pgSQL takes no new snapshot for an expression that calls
-- only immutable functions, so this is declared immutable, and must be called straight from the trigger function.
-- The row that it sees is outdated if another transaction has since updated it, so its xmax must be an open transaction.
create or replace function rowcast.store_before_statement(family rowcast.family, old_row anyelement) returns text
language plpgsql immutable set search_path = pg_catalog, pg_temp set row_security = on as $$
declare
    store text;
begin
    if family.path is not null then
        execute rowcast.code_to_look_up_store(family, '($1)', false, 'rowcast.is_being_deleted(p1.xmax)')
        into store using old_row;
    end if;
    return store;
exception when others then
    return null;
end
$$;
