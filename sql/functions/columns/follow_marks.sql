-- follow_marks(tracking_id, relation, names, tracked_names) -> text[]
-- The present name of each column that was marked under one of `tracked_names`, or null where the mark is gone.
-- `names` is what column_names gives.
create or replace function rowcast.follow_marks(
    tracking_id integer, relation regclass, names text[], tracked_names text[]
) returns text[]
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
declare
    present text[] := '{}';
    tracked_name text;
begin
    foreach tracked_name in array tracked_names loop
        present := present || (
            select names[d.refobjsubid]
            from pg_statistic_ext s
            join pg_depend d on d.classid = 'pg_statistic_ext'::regclass and d.objid = s.oid and d.refobjsubid > 0
            where s.stxrelid = relation and s.stxname = rowcast.mark_name(tracking_id, tracked_name)
            limit 1);
    end loop;
    return present;
end
$$;
