-- quote_field(name) -> text
-- A column's name for use after `new.` or `old.`. It is always quoted, as PL/pgSQL reserves words, such as `loop`,
-- that quote_ident leaves bare.
create or replace function rowcast.quote_field(name text) returns text
language sql immutable as $$
    select '"' || replace(name, '"', '""') || '"'
$$;
