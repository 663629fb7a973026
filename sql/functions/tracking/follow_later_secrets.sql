-- follow_later_secrets(tracking_id, relation, names) -> text[]
-- Every name that the noted later secrets have had or have now. `names` is what column_names gives.
create or replace function rowcast.follow_later_secrets(tracking_id integer, relation regclass, names text[]) returns text[]
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return array(
        select unnest(array[s.column_name, case when s.table_oid = relation then names[s.column_number] end])
        from rowcast.later_secrets s where s.tracking_id = follow_later_secrets.tracking_id);
end
$$;
