-- cut_text(value, max_characters) -> text
-- The start of a text. A SQL_ASCII database takes each byte for a character, so there `left` could split one of UTF-8.
-- It has no SET clause, so that callers inline it.
create or replace function rowcast.cut_text(value text, max_characters integer) returns text
language sql stable as $$
    select case when getdatabaseencoding() = 'SQL_ASCII' and octet_length(value) > max_characters
                then array_to_string(
                    (regexp_split_to_array(left(value, 4 * max_characters), E'(?![\\x80-\\xbf])'))[:max_characters], '')
                else left(value, max_characters) end
$$;
