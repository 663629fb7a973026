-- child_tables(relation) -> rows of (child, tracking_id)
-- The tables that are tracked with store_via and have a foreign key to this one, on any column.
create or replace function rowcast.child_tables(relation regclass) returns table (child regclass, tracking_id integer)
language plpgsql stable rows 1 set search_path = pg_catalog, pg_temp as $$
begin
    -- No index of pg_constraint leads from a parent to its keys, but each key puts triggers on the parent.
    for child in
        select distinct g.tgconstrrelid from pg_trigger g
        where g.tgrelid = relation and g.tgconstrrelid <> 0
          and (select c.confrelid from pg_constraint c where c.oid = g.tgconstraint) = relation
        order by 1
    loop
        tracking_id := rowcast.tracking_id_on(child);
        if (rowcast.column_rules_of(tracking_id)).store_via then
            return next;
        end if;
    end loop;
end
$$;
