-- code_to_name_column(row_name, relation, number) -> text
-- An expression for that column of a row, under the name that the column has now, whatever the transaction's snapshot.
create or replace function rowcast.code_to_name_column(row_name text, relation regclass, number smallint) returns text
language sql stable as $$
    select row_name || '.' || rowcast.quote_field((pg_identify_object_as_address('pg_class'::regclass, relation, number)).object_names[3])
$$;
