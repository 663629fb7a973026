-- tracking_of(relation) -> trackings
-- The table's tracking, or else one that was made under its name and has either lost its trigger or had it copied to
-- this table. Null if there is neither.
create or replace function rowcast.tracking_of(relation regclass) returns rowcast.trackings
language sql stable set search_path = pg_catalog, pg_temp as $$
    select rowcast.tracking_in_force(t) from rowcast.trackings t left join rowcast.triggers_on(relation) g on g.tracking_id = t.id
    where case when g.origin = 'own' then true
               when t.table_name = relation::text then g.origin = 'copied' or rowcast.tracked_relation(t.id) is null end
    order by g.origin = 'own' desc nulls last, t.id desc
    limit 1
$$;
