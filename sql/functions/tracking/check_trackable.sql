-- check_trackable(relation) -> void
-- Refuses anything but an ordinary or partitioned table, and a table whose rows another tracking already records.
create or replace function rowcast.check_trackable(relation regclass) returns void
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    described constant pg_class := (select c from pg_class c where c.oid = relation);
    relative regclass;
begin
    if described.relkind not in ('r', 'p') then
        perform rowcast.refuse('relation', format('%s is not a table', relation), 'Track the tables behind it.');
    elsif described.relpersistence = 't' then
        perform rowcast.refuse('relation', format('%s is temporary, and can''t be tracked', relation));
    elsif described.relnamespace in ('rowcast'::regnamespace, 'pg_catalog'::regnamespace) then
        perform rowcast.refuse('relation', format('%s belongs to Rowcast or Postgres, and can''t be tracked', relation));
    end if;

    select relid into relative
    from (select relid from pg_partition_ancestors(relation) union select relid from pg_partition_tree(relation)) family
    where relid <> relation and rowcast.tracked_relation((rowcast.tracking_of(relid)).id) is not null;
    if found then
        perform rowcast.refuse('relation',
            format('%s shares its rows with %s, which is tracked already', relation, relative),
            format('A partitioned table''s tracking covers its partitions. To change over, untrack %s first.', relative));
    end if;
end
$$;
