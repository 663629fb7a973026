-- rows_at(row_type, at, store) -> rows of that type
-- A tracked table as it stood at that time, for one store or all. Pass `null::the_table`. Hidden and ignored columns are
-- null. It runs as its caller, because making a value of a domain runs whatever code the domain's checks name.
create or replace function rowcast.rows_at(row_type anyelement, at timestamptz default 'infinity', store text default null)
returns setof anyelement
language plpgsql stable set search_path = pg_catalog, pg_temp set lc_monetary = 'C' set jit = off as $$
declare
    relation constant regclass := (select nullif(typrelid, 0) from pg_type where oid = pg_typeof(row_type));
begin
    if relation is null then
        raise invalid_parameter_value using column = 'row_type', message = format('%s is not a table', pg_typeof(row_type)),
            hint = 'Name the table by its type, as in rows_at(null::shop.orders, now()).';
    elsif at is null then
        raise invalid_parameter_value using column = 'at', message = 'The time must not be null';
    end if;
    return query execute format(
        'select %s from rowcast.recorded_rows($1, $2, $3) fields',
        (select string_agg(reader_start || format('fields -> %L', name) || reader_end, ', ' order by number)
         from rowcast.restorable_columns(relation)))
    using relation, at, store;
end
$$;
