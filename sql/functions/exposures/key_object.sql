-- key_object(resource_id, column_count) -> jsonb
-- A resource id as {"k1": ..., "k2": ...}, with a member for each key column.
create or replace function rowcast.key_object(resource_id text, column_count integer) returns jsonb
language plpgsql immutable as $$
begin
    if column_count = 1 then
        return jsonb_build_object('k1', resource_id);
    end if;
    return (select coalesce(jsonb_object_agg('k' || n, value), '{}')
            from jsonb_array_elements(resource_id::jsonb) with ordinality part (value, n));
end
$$;
