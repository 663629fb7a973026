-- drop_marks(tracking_id) -> void
-- Removes a tracking's marks from its table, by dropping the domain that they depend on.
create or replace function rowcast.drop_marks(tracking_id integer) returns void
language plpgsql set search_path = pg_catalog, pg_temp set client_min_messages = warning as $$
begin
    execute format('drop domain if exists rowcast.mark_%s cascade', tracking_id);
end
$$;
