-- code_to_print_column(row_name, relation, number) -> text
-- An expression for that column as an event's JSON spells it. For the usual types of keys, a cast gives the same.
create or replace function rowcast.code_to_print_column(row_name text, relation regclass, number smallint) returns text
language plpgsql stable as $$
begin
    return format(
        case when (select atttypid from pg_attribute where attrelid = relation and attnum = number)
                  = any ('{int2, int4, int8, uuid, text, varchar}'::regtype[])
             then '%s::text' else 'rowcast.print_value(%s)' end,
        rowcast.code_to_name_column(row_name, relation, number));
end
$$;
