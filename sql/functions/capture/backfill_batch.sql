-- backfill_batch(target, after, batch_size) -> (row_count, last_key)
-- Records a snapshot of the next rows of a tracked table in key order. Start with a null `after`, then pass the
-- `last_key` returned, until row_count is 0. It runs as its caller, who needs SELECT and UPDATE on the table.
-- Rows stay locked until the commit, so that a snapshot is never logged after a newer update of its row.
create or replace function rowcast.backfill_batch(
    target regclass, after text[], batch_size integer, out row_count integer, out last_key text[]
)
language plpgsql
set search_path = pg_catalog, pg_temp set row_security = off set timezone = 'UTC' set datestyle = iso
set intervalstyle = iso_8601 set extra_float_digits = 1 as $$
declare
    plan constant record := rowcast.plan_backfill(target);
    source constant text := (select case relkind when 'p' then '' else 'only ' end || target::text from pg_class where oid = target);
    key constant text := (select string_agg(format('t.%I', name), ', ') from unnest(plan.order_by) name);
    past_cursor constant text := coalesce(
        '(' || key || ') > (' || (select string_agg(quote_literal(value), ', ') from unnest(after) value) || ')', 'true');
begin
    if batch_size is null or batch_size < 1 then
        perform rowcast.refuse('batch_size', 'A batch holds at least one row');
    end if;
    -- The comparison operators of an extension's type, such as citext, are in that type's schema.
    perform set_config('search_path', concat_ws(', ', 'pg_catalog', plan.type_schemas, 'pg_temp'), true);

    -- Find the batch's last key before locking any row, so that a row whose key changes meanwhile can't move the cursor.
    execute format(
        'select count(*) over (), array[%1$s] from (select %2$s from %3$s t where %4$s order by %2$s limit %5$s) t '
        'order by %6$s limit 1',
        (select string_agg(format('t.%I::text', name), ', ') from unnest(plan.order_by) name),
        key, source, past_cursor, batch_size,
        (select string_agg(format('t.%I desc', name), ', ') from unnest(plan.order_by) name))
    into row_count, last_key;
    if row_count is null then
        row_count := 0;
        last_key := after;
        return;
    end if;
    execute format(
        'select count(rowcast.snapshot_row($1, $2, $3, batch.source, $4, $5)) from ('
        '    select coalesce(t.*) as source from %1$s t where %2$s and (%3$s) <= (%4$s) order by %3$s for share) batch',
        source, past_cursor, key,
        (select string_agg(quote_literal(value), ', ') from unnest(last_key) value))
    using plan.tracking, target, plan.layout, plan.family, plan.family_proof;
end
$$;
