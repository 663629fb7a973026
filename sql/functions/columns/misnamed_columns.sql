-- misnamed_columns(tracking, rules, relation, names) -> text[]
-- The columns of a copied table that can't be the visible columns whose names they have. CREATE TABLE (LIKE ...
-- INCLUDING ALL) copies marks under new names, which tell that a column was marked, but not as which. So a column is
-- misnamed if it has such a mark and its namesake had none, or the reverse. `names` is what column_names gives.
create or replace function rowcast.misnamed_columns(
    tracking rowcast.trackings, rules rowcast.column_rules, relation regclass, names text[]
) returns text[]
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    with_mark constant text[] := array(
        select names[d.refobjsubid]
        from pg_statistic_ext s
        join pg_depend d on d.classid = 'pg_statistic_ext'::regclass and d.objid = s.oid and d.refobjsubid > 0
        where s.stxrelid = relation and s.stxname !~ '^rowcast_[0-9]+_[0-9a-f]{12}$' and exists (
            select from pg_depend domain
            where domain.classid = d.classid and domain.objid = s.oid and domain.refclassid = 'pg_type'::regclass
              and domain.refobjid = to_regtype('rowcast.mark_' || tracking.id)));
    visible_with_mark constant text[] := rules.include || tracking.store_column
        || case when not tracking.key_is_primary then tracking.key end;
begin
    return array(
        select name from unnest(rules.visible) name
        where with_mark <> '{}'
          and (array_position(with_mark, name) is null) <> (array_position(visible_with_mark, name) is null));
end
$$;
