-- expanded_size(value, is_member) -> bigint
-- An estimate in bytes of what a value expands to, which decides how much memory converting it to JSON takes. It
-- stops counting once past code_to_test_size's limit. Pass coalesce(value, null), which turns a domain into its base type.
--
-- A long number takes a few bytes until it is printed. In a column of its own, has_long_numbers finds it after the
-- conversion. A member of an array, range or composite may be printed by the conversion, so there it counts as text.
create or replace function rowcast.expanded_size(value anyelement, is_member boolean default false) returns bigint
language plpgsql stable as $$
declare
    most constant integer := 1048576;
    value_type constant regtype := pg_typeof(value);
    kind "char";
    has_plain_members boolean;
    size bigint := 0;
    member_size bigint;
    document text;
begin
    -- PL/pgSQL checks an expression only when it is reached, so each branch can assume its type.
    if value is not distinct from null then
        return 0;
    elsif value_type = any ('{text, varchar, bpchar, bytea}'::regtype[]) then
        return octet_length(value);
    elsif value_type = any ('{jsonb, numeric}'::regtype[]) and not is_member then
        -- Putting a value into an array decompresses it.
        return pg_column_size(array[value]);
    elsif value_type = 'json'::regtype then
        -- Parsing costs memory for each member, and little for the text in between.
        document := value;
        size := octet_length(document);
        if size <= most / 8 or size > 16 * most then
            return size;
        end if;
        return size / 16 + 4 * (size - octet_length(replace(document, ',', '')))
            + 8 * (size - octet_length(replace(replace(document, '[', ''), '{', '')));
    elsif value_type = 'numeric'::regtype then
        return octet_length(value::text);
    elsif value_type = 'jsonb'::regtype then
        size := pg_column_size(array[value]);
        return case when size > most then size when rowcast.has_long_numbers(value) then most + 1 else size end;
    end if;

    select case when t.typelem <> 0 and t.typlen = -1 then 'a' else t.typtype end,
           e.typtype in ('b', 'e') and e.oid <> all ('{numeric, jsonb}'::regtype[])
    into kind, has_plain_members
    from pg_type t left join pg_type e on e.oid = t.typelem where t.oid = value_type;

    if kind = 'r' then
        return rowcast.expanded_size(coalesce(lower(value), null), true) + rowcast.expanded_size(coalesce(upper(value), null), true);
    elsif kind = 'c' then
        execute (
            select 'select 0' || coalesce(string_agg(format(
                ' + %s + rowcast.expanded_size(coalesce((source).%I, null), true)', octet_length(attname), attname), ''), '')
                || ' from (select $1 as source offset 0) one'
            from pg_type t join pg_attribute on attrelid = t.typrelid
            where t.oid = value_type and attnum > 0 and not attisdropped)
        into size using value;
        return size;
    elsif kind = 'a' then
        -- A null element is stored in one bit, but costs as much to convert as any other.
        size := 4 * cardinality(value)::bigint;
        if size <= most then
            size := size + pg_column_size(value[:]);
        end if;
        if has_plain_members or size > most then
            return size;
        end if;
        size := 0;
    elsif kind <> 'm' then
        return pg_column_size(array[value]);
    end if;
    for member_size in select rowcast.expanded_size(coalesce(member, null), true) from (select unnest(value) as member) members loop
        size := size + member_size + 8;
        exit when size > most;
    end loop;
    return size;
end
$$;
