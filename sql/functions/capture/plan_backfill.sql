-- plan_backfill(target) -> (tracking, layout, order_by, type_schemas, family, family_proof)
-- What backfill_batch needs to know about a table, including the columns by which to page through it.
create or replace function rowcast.plan_backfill(
    target regclass, out tracking rowcast.trackings, out layout rowcast.layout, out order_by text[], out type_schemas text,
    out family rowcast.family, out family_proof bytea
)
language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
    tracking := rowcast.tracking_of(target);
    if rowcast.tracked_relation(tracking.id) is null then
        perform rowcast.refuse('target', format('%s is not tracked', target), 'Track it first.');
    end if;
    layout := rowcast.layout_of(tracking, target);
    family := rowcast.family_of(tracking, target);
    family_proof := rowcast.family_proof(family);
    order_by := rowcast.primary_key(target, rowcast.column_names(target));
    -- The caller stores the last key as its cursor, so the key must not include a hidden column.
    if order_by is null or order_by && (layout.omitted || layout.redacted) then
        order_by := layout.key;
    end if;
    if order_by = '{}' or exists (
        select from pg_attribute where attrelid = target and attname = any (order_by) and not attnotnull
    ) then
        perform rowcast.refuse('target', format('%s has no key to walk it by', target),
            'It needs a primary key, or a tracked key of NOT NULL columns, that is neither excluded nor redacted.');
    end if;
    select string_agg(distinct t.typnamespace::regnamespace::text, ', ') into type_schemas
    from pg_attribute a join pg_type own on own.oid = a.atttypid join pg_type t on t.oid in (own.oid, own.typbasetype)
    where a.attrelid = target and a.attname = any (order_by) and t.typtype = 'b';
end
$$;
