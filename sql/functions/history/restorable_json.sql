-- restorable_json(recorded, form, name) -> jsonb
-- A column's recorded value as jsonb_to_record reads it. It raises if the value can't be told from its JSON.
-- `form` is what json_form gives.
create or replace function rowcast.restorable_json(recorded jsonb, form text, name text) returns jsonb
language plpgsql immutable strict set search_path = pg_catalog, pg_temp as $$
begin
    if recorded = 'null' then
        return recorded;
    elsif form = 'cast'
        or form = 'json_array' and recorded @? 'strict $.** ? (@.type() == "array")[*] ? (@.type() == "array")'
    then
        raise data_exception using message = format('The value of column %I can''t be told from its JSON', name);
    elsif form = 'hstore' then
        return (
            select to_jsonb(coalesce(string_agg(
                '"' || regexp_replace(key, E'["\\\\]', E'\\\\\\&', 'g') || '"=>'
                    || coalesce('"' || regexp_replace(value, E'["\\\\]', E'\\\\\\&', 'g') || '"', 'NULL'), ', '), ''))
            from jsonb_each_text(recorded));
    end if;
    return recorded;
end
$$;
