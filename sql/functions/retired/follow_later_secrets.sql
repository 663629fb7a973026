-- follow_later_secrets(tracking_id, relation, names) -> text[]
-- Only release 1.0 calls this, in a write that is under way while the upgrade commits. It gives every name that the
-- noted secrets have had or have now.
create or replace function rowcast.follow_later_secrets(tracking_id integer, relation regclass, names text[]) returns text[]
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return array(
        select unnest(array[s.column_name, case when s.table_oid = relation then names[s.column_number] end])
        from rowcast.later_secrets s where s.tracking_id = follow_later_secrets.tracking_id);
end
$$;
