-- family_faults(tracking, relation) -> rows of (fault, cure)
-- Why a table with store_via can't find its rows' stores.
create or replace function rowcast.family_faults(tracking rowcast.trackings, relation regclass)
returns table (fault text, cure text)
language plpgsql stable rows 1 set search_path = pg_catalog, pg_temp as $$
declare
    family rowcast.family;
begin
    if (rowcast.column_rules_of(tracking.id)).store_via then
        family := rowcast.family_of(tracking, relation);
        return query
            select family.fault, family.cure where family.fault is not null
            union all select * from rowcast.parent_access_faults(family);
    end if;
end
$$;
