-- output_settings(relation, attnums) -> text[]
-- SET clauses that fix the session settings, such as TimeZone, on which the JSON of these columns depends. Each costs
-- time on every write, so a table gets only those that its types need. A type that is not listed here gets them all.
create or replace function rowcast.output_settings(relation regclass, attnums integer[]) returns text[]
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    clauses constant text[] := array[
        'timezone = ''UTC''', 'extra_float_digits = 1', 'extra_float_digits = 1', 'bytea_output = hex',
        'intervalstyle = iso_8601', 'lc_monetary = ''C''', 'datestyle = iso'];
    needed_by constant regtype[] := '{timestamptz, float4, float8, bytea, interval, money}';
    plain constant regtype[] := '{bool, int2, int4, int8, numeric, text, varchar, bpchar, name, uuid, json, jsonb, date,
        timestamp, time, timetz, inet, cidr, macaddr, bit, varbit, xml, tsvector, oid, int4range, int8range, numrange}';
    needed text[] := '{}';
    number integer;
    type_id regtype;
    described record;
begin
    foreach number in array attnums loop
        -- An old snapshot may still see a catalog row that ALTER TABLE has replaced. The type then counts as unknown.
        select a.atttypid into type_id from pg_attribute a
        where a.attrelid = relation and a.attnum = number
          and (a.xmax = 0 or age(a.xmax) > age(pg_snapshot_xmin(pg_current_snapshot())::xid));
        while type_id <> all (plain || needed_by) loop
            select t.typtype, t.typcategory, t.typbasetype, t.typelem into described from pg_type t where t.oid = type_id;
            type_id := case when described.typtype = 'd' then described.typbasetype
                            when described.typtype = 'e' then 'text'::regtype
                            when described.typcategory = 'A' then described.typelem end;
        end loop;
        if type_id is null then
            needed := clauses;
            exit;
        elsif type_id = any (needed_by) then
            needed := needed || clauses[array_position(needed_by, type_id)];
        end if;
    end loop;
    return array(select distinct unnest(needed) order by 1);
end
$$;
