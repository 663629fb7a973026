-- source_tables(resource) -> rows of (relation, key, has_stores, visible, hidden)
-- The tracked tables of a resource, as they are now.
--   hidden  the columns that events redact or leave out, with the names that the options hid them under
create or replace function rowcast.source_tables(resource text)
returns table (relation regclass, key text[], has_stores boolean, visible text[], hidden text[])
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
    select r, layout.key, t.store_column is not null, shown.names,
           array(select unnest(array_remove(rowcast.column_names(r), null) || t.exclude || t.redact)
                 except select unnest(shown.names))
    from rowcast.trackings saved, rowcast.tracking_in_force(saved) t, rowcast.tracked_relation(t.id) r,
         rowcast.layout_of(t::rowcast.trackings, r) layout,
         lateral (select array(select unnest(layout.fields) except select unnest(layout.redacted))) shown (names)
    where saved.resource = source_tables.resource and r is not null
    order by t.id
$$;
