-- primary_key(relation, names) -> text[]
-- The columns of the table's primary key, or null. `names` is what column_names gives.
create or replace function rowcast.primary_key(relation regclass, names text[]) returns text[]
language sql stable set search_path = pg_catalog, pg_temp as $$
    select array_agg(names[k.attnum] order by k.n)
    from pg_index i, unnest(i.indkey) with ordinality k (attnum, n)
    where i.indrelid = relation and i.indisprimary and k.n <= i.indnkeyatts
$$;
