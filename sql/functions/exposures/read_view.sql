-- read_view(lookup, key, fields, store_id, resource_ids) -> rows of (document, is_cut)
-- For each resource id, those fields of the view's row as a JSON object, or null without a row. A row that is too large
-- for an event is cut. A null store_id fits any row.
--
-- The settings give values the same JSON as in captured events. search_path is left alone, because the view's own
-- functions may rely on it.
create or replace function rowcast.read_view(lookup regclass, key text[], fields text[], store_id text, resource_ids text[])
returns table (document text, is_cut boolean)
language plpgsql stable set timezone = 'UTC' set extra_float_digits = 1 set bytea_output = hex set intervalstyle = iso_8601
set lc_monetary = 'C' set datestyle = iso set jit = off as $$
declare
    typed_keys text;
    keys jsonb[] := '{}';
    one jsonb;
    resource_id text;
begin
    -- A key is read as the view's own type, so that the search can use an index.
    select string_agg(format('k%s %s', n, coalesce(format_type(a.atttypid, -1), 'text')), ', ' order by n) into typed_keys
    from unnest(key) with ordinality k (name, n)
    left join pg_attribute a on a.attrelid = lookup and a.attname = k.name::name;

    begin
        keys := array(select rowcast.key_object(id, cardinality(key)) from unnest(resource_ids) id);
        execute format('select count(k) from jsonb_to_recordset($1) k (%s)', typed_keys) using to_jsonb(keys);
    exception when data_exception or check_violation or not_null_violation then
        -- An emitted event can have any text for an id. One that is no such key has no row, and must not stop its store.
        keys := '{}';
        foreach resource_id in array resource_ids loop
            begin
                one := rowcast.key_object(resource_id, cardinality(key));
                execute format('select count(k) from jsonb_to_record($1) k (%s)', typed_keys) using one;
                keys := keys || one;
            exception when data_exception or check_violation or not_null_violation then
                keys := keys || null::jsonb;
            end;
        end loop;
    end;

    return query execute format($query$
        select rowcast.as_unicode(bounded.data), bounded.truncated
        from unnest($1) with ordinality wanted (key, place)
        left join lateral (
            select (select to_jsonb(listed.*) from (select %s from %s v where %s and %s) listed) as whole
            from jsonb_to_record(wanted.key) k (%s) where wanted.key is not null offset 0
        ) found on true
        left join lateral (select b.* from rowcast.bound(found.whole, '{}') b where found.whole is not null offset 0) bounded on true
        order by wanted.place $query$,
        (select string_agg(format('v.%I', field), ', ') from unnest(fields) field), lookup,
        (select string_agg(format('v.%I = k.k%s', name, n), ' and ') from unnest(key) with ordinality k (name, n)),
        case when store_id is null then 'true' else 'rowcast.usable_store(to_jsonb(v.store_id) #>> ''{}'') = $2' end,
        typed_keys)
    using keys, store_id;
end
$$;
