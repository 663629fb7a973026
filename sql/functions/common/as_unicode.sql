-- as_unicode(value) -> text
-- A database that is not UTF8 can hold bytes that have no Unicode form, and one such value would fail a worker's
-- whole statement. Such a value keeps its ASCII, and gets "?" for the rest. Any other value is unchanged.
create or replace function rowcast.as_unicode(value text) returns text
language plpgsql stable as $$
begin
    if pg_catalog.getdatabaseencoding() <> 'UTF8' then
        begin
            perform pg_catalog.convert_to(value, 'UTF8');
        exception when character_not_in_repertoire or untranslatable_character then
            return pg_catalog.regexp_replace(value, '[^\x01-\x7f]', '?', 'g');
        end;
    end if;
    return value;
end
$$;
