-- has_nested_columns(row_type) -> boolean
-- Whether a row has an array, composite or range column, whose members can expand far beyond their stored size.
create or replace function rowcast.has_nested_columns(row_type regtype) returns boolean
language plpgsql stable as $$
begin
    return exists (
        select from pg_attribute a
        where a.attrelid = (select typrelid from pg_type where oid = row_type) and a.attlen = -1
          and (select typcategory from pg_type where oid = a.atttypid) in ('A', 'C', 'R'));
end
$$;
