-- earlier_resource_id(event) -> text
-- The resource id that a row had before an update changed its key. Null if the key stayed the same.
create or replace function rowcast.earlier_resource_id(event rowcast.inbox) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    key constant text[] := (
        select t.key from rowcast.trackings t where t.resource = event.resource and t.key && event.changed limit 1);
    earlier constant jsonb := case when key is not null then event.data::jsonb || event.previous::jsonb end;
begin
    if cardinality(key) = 1 then
        return earlier ->> key[1];
    end if;
    return (select jsonb_agg(earlier -> name order by n) from unnest(key) with ordinality k (name, n));
end
$$;
