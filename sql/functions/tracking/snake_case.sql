-- snake_case(name) -> text
-- A name in lower-case ASCII letters, digits and underscores: "OrderItem" gives order_item. Accents are dropped.
create or replace function rowcast.snake_case(name text) returns text
language plpgsql immutable strict set search_path = pg_catalog, pg_temp as $$
declare
    plain text collate "C" := name;
begin
    if getdatabaseencoding() = 'UTF8' then
        plain := regexp_replace(normalize(plain, nfkd), E'[\\u0300-\\u036f]', '', 'g');
    end if;
    plain := regexp_replace(plain, '(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})', '_', 'g');
    return lower(regexp_replace(regexp_replace(plain, '^[^A-Za-z0-9_]+|[^A-Za-z0-9_]+$', '', 'g'), '[^A-Za-z0-9_]+', '_', 'g'));
end
$$;
