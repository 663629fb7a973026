-- code_to_compare_column(name, type_id, is_redacted) -> text
-- Part of a trigger function: adds one column to `changed` and `previous` if its JSON differs between OLD and NEW.
-- Comparing the values themselves is cheaper. For the listed types it gives the same answer. For jsonb, enums and
-- arrays it can only rule a change out, as different values, such as SQL's null and JSON's, can have the same JSON.
create or replace function rowcast.code_to_compare_column(name text, type_id regtype, is_redacted boolean) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $generator$
declare
    texts constant regtype[] := '{text, varchar}';
    comparable constant regtype[] := texts || '{bool, int2, int4, int8, numeric, uuid, date, timestamp, timestamptz, jsonb}';
    field constant text := rowcast.quote_field(name);
    described constant pg_type := (select t from pg_type t where oid = type_id);
    element constant regtype := case when described.typcategory = 'A' and described.typtype = 'b' then described.typelem else type_id end;
    code text := format(
        $$changed := changed || %1$L::text; previous := coalesce(previous, '{}') || jsonb_build_object(%1$L, %2$s);$$,
        name, format(
            case when is_redacted then $$case when to_jsonb(old.%s) <> 'null' then '[redacted]' end$$ else 'old.%s' end, field));
    is_comparable constant boolean := element = any (comparable) or described.typtype = 'e';
begin
    if not is_comparable or element <> type_id or type_id = 'jsonb'::regtype or described.typtype = 'e' then
        code := format($$if data -> %L <> coalesce(to_jsonb(old.%s), 'null') then %s end if;$$, name, field, code);
    end if;
    if is_comparable then
        -- A column's own collation may treat different strings as equal.
        code := format('if new.%1$s%2$s is distinct from old.%1$s then %3$s end if;',
                       field, case when element = any (texts) then ' collate "C"' end, code);
    end if;
    return code;
end
$generator$;
