-- family_of(tracking, relation) -> family
-- Follows store_via from a table to the one that holds the store, and finds the tables that follow it to this one.
-- Nothing of this is saved: the foreign keys are read from the catalogs, so renames and restores need no repair.
create or replace function rowcast.family_of(tracking rowcast.trackings, relation regclass) returns rowcast.family
language plpgsql stable set search_path = pg_catalog, pg_temp set quote_all_identifiers = off set jit = off as $$
declare
    family rowcast.family;
    path rowcast.parent_link[] := '{}';
    links rowcast.parent_link[];
    link rowcast.parent_link;
    is_via boolean;
    column_name text;
begin
    family.store_via := coalesce((rowcast.column_rules_of(tracking.id)).store_via, false);
    family.children := '{}';
    if tracking.store_column is null or relation is null then
        return family;
    end if;
    family.children := array(
        select distinct on (l.parent_columns) l
        from rowcast.child_tables(relation) c, rowcast.links_from(rowcast.compiled_tracking(c.tracking_id), c.child) l
        where l.parent = relation order by l.parent_columns, l.child);
    if not family.store_via then
        return family;
    end if;

    -- `tracking` and `relation` move up the path.
    loop
        is_via := coalesce((rowcast.column_rules_of(tracking.id)).store_via, false);
        column_name := rowcast.store_column_now(tracking, relation, rowcast.column_names(relation));
        links := array(select l from rowcast.links_from(tracking, relation) l where is_via);
        if is_via and links = '{}' then
            family.fault := format('%s has no foreign key on a column %I', relation, column_name);
            family.cure := format('alter table %s add foreign key (%I) references ...', relation, column_name);
            return family;
        -- A hidden column must not come out as a store.
        elsif not exists (
            select from rowcast.classify_columns(tracking, relation) where name = column_name and treatment = 'shown'
        ) then
            family.fault := format('The column %I, which gives %s its store, is gone or hidden', column_name, relation);
            family.cure := rowcast.track_call(tracking, relation);
            return family;
        elsif not is_via then
            family.path := path;
            family.store_column := array_position(rowcast.column_names(relation), column_name);
            return family;
        end if;

        link := links[1];
        links := array(
            select l from unnest(links) l where (rowcast.compiled_tracking(l.parent_tracking_id)).store_column is not null);
        if link.parent = relation and (links = '{}' or links[1].parent = relation) then
            family.fault := format('The column %I of %s refers to that table itself', column_name, relation);
            family.cure := format('Track %s with a store_via that leads to another table', relation);
        elsif links = '{}' then
            family.fault := format(
                case when link.parent_tracking_id is null then 'The parent table %s is not tracked'
                     else 'The parent table %s is tracked without store_column or store_via' end, link.parent);
            family.cure := case when link.parent_tracking_id is null then format('select rowcast.track(%L', link.parent)
                else left(rowcast.track_call(rowcast.compiled_tracking(link.parent_tracking_id), link.parent), -1) end
                || ', store_column => ''...'')';
        elsif links[1].parent <> links[2].parent and cardinality(links[1].child_columns) = cardinality(links[2].child_columns) then
            family.fault := format(
                'The column %I of %s refers to both %s and %s', column_name, relation, links[1].parent, links[2].parent);
            family.cure := format('Track %s with a store_via that leads to one table', relation);
        elsif links[1].parent in (select child from unnest(path || links[1])) then
            family.fault := format('store_via leads in a circle, back to %s', links[1].parent);
            family.cure := 'Track one of these tables with store_column';
        elsif cardinality(path) = 3 then
            family.fault := format('store_via follows at most three foreign keys, and %s has no store_column', relation);
            family.cure := 'Track one of the tables on the way with store_column';
        end if;
        if family.fault is not null then
            return family;
        end if;
        path := path || links[1];
        relation := links[1].parent;
        tracking := rowcast.compiled_tracking(links[1].parent_tracking_id);
    end loop;
end
$$;
