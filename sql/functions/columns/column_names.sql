-- column_names(relation) -> text[]
-- The table's column names by column number, with null for a dropped one. They come from the catalog cache:
-- a query on pg_attribute would miss a rename made since the transaction's snapshot, and let a secret out.
create or replace function rowcast.column_names(relation regclass) returns text[]
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
declare
    names text[] := '{}';
    name text;
begin
    for n in 1 .. 1600 loop
        name := (pg_identify_object_as_address('pg_class'::regclass, relation, n)).object_names[3];
        exit when name is null;
        names[n] := case when has_column_privilege(relation, n::smallint, 'select') is not null then name end;
    end loop;
    return names;
end
$$;
