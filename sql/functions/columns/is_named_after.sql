-- is_named_after(column_name, others) -> boolean
-- Whether the name holds one of the other names as whole words, as _tool_new_ssn holds ssn.
create or replace function rowcast.is_named_after(column_name text, others text[]) returns boolean
language plpgsql immutable set search_path = pg_catalog, pg_temp as $$
begin
    -- The breaks between the other name's words are optional, as a tool may have folded "taxId" to taxid.
    return exists (
        select from unnest(others) other, btrim(rowcast.name_words(other), '_') words
        where other = column_name
           or words <> '' and rowcast.name_words(column_name) ~ ('_' || replace(words, '_', '_?') || '_'));
end
$$;
