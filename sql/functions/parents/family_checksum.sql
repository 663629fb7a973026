-- family_checksum(family) -> text
-- A hash of the code that a trigger function needs for this family, with every name in it. It is declared immutable
-- for the same reason as planned_relation.
create or replace function rowcast.family_checksum(family rowcast.family) returns text
language plpgsql immutable strict set search_path = pg_catalog, pg_temp as $$
begin
    if not family.store_via and family.children = '{}' then
        return '';
    end if;
    return left(encode(sha256(convert_to(concat(
        family.store_via, rowcast.code_to_look_up_store(family, 'new', true),
        rowcast.code_to_list_keys(family, 'old')), 'SQL_ASCII')), 'hex'), 24);
end
$$;
