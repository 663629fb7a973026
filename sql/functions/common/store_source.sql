-- store_source(store_id, chosen_source) -> text
-- A store's CloudEvents `source`: the one chosen for it, or else a URN made from its id. CloudEvents requires a URI,
-- so the characters that a URN's name can't hold are percent-encoded as UTF-8.
create or replace function rowcast.store_source(store_id text, chosen_source text) returns text
language plpgsql stable parallel safe set search_path = pg_catalog, pg_temp as $$
declare
    needs_encoding constant text := '[^A-Za-z0-9._~!$&''()*+,;=:@/-]';
begin
    if chosen_source is not null or store_id !~ needs_encoding then
        return coalesce(chosen_source, 'urn:rowcast:' || store_id);
    end if;
    return 'urn:rowcast:' || (
        select string_agg(
            case when letter !~ needs_encoding then letter
                 else regexp_replace(upper(encode(convert_to(letter, 'UTF8'), 'hex')), '(..)', E'%\\1', 'g') end,
            '' order by place)
        from string_to_table(store_id, null) with ordinality letters (letter, place));
end
$$;
