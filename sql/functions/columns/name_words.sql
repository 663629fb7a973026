-- name_words(name) -> text
-- A name's words in lower case, with an underscore on both sides of each: "newTaxId2" gives _new_tax_id_2_.
-- Unlike snake_case, it keeps letters outside ASCII.
create or replace function rowcast.name_words(name text) returns text
language sql immutable strict set search_path = pg_catalog, pg_temp as $$
    select lower(regexp_replace(
        '_' || regexp_replace(
            name collate "C", '(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Za-z])|(?<=[A-Z])(?=[0-9]|[A-Z][a-z]{2})', '_', 'g'
        ) || '_', E'[\\x01-/:-@[-`{-~]+', '_', 'g'))
$$;
