-- store_column_now(tracking, relation, names) -> text
-- The present name of the column that store_column or store_via named. `names` is what column_names gives.
create or replace function rowcast.store_column_now(tracking rowcast.trackings, relation regclass, names text[]) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select coalesce((rowcast.follow_marks(tracking.id, relation, names, array[tracking.store_column]))[1], tracking.store_column)
    where tracking.store_column is not null
$$;
