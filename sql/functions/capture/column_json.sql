-- column_json(source, names, redacted) -> (fields, inexact)
-- Those columns of a row as an object. They are converted one at a time, so that a value that is huge or can't be
-- converted affects no other. `inexact` names those that were shortened, given as text or dropped.
create or replace function rowcast.column_json(
    source anyelement, names text[], redacted text[] default '{}', out fields jsonb, out inexact text[]
)
language plpgsql as $$
declare
    name text;
    value record;
    members jsonb[] := '{}';
begin
    inexact := '{}';
    foreach name in array names loop
        -- The subquery keeps the planner from decompressing its own copy of the value.
        execute format(
            'select value.* from (select $1 as source offset 0) one, rowcast.value_json(coalesce((source).%I, null), %s) value',
            name, rowcast.code_to_test_size('source', array[name]))
        into value using source;
        members := array_append(members, coalesce(value.converted, case when name = any (redacted) then '"[redacted]"'::jsonb end));
        if not value.is_exact then
            inexact := inexact || name;
        end if;
    end loop;
    -- A dropped column leaves the same marker as a field that bounding drops.
    select coalesce(jsonb_object_agg(case when member is null then '_truncated' else key end, coalesce(member, 'true')), '{}')
    into fields from unnest(names, members) f (key, member);
end
$$;
