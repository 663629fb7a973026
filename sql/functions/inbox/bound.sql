-- bound(whole_data, whole_previous) -> (data, previous, truncated)
-- Two JSON objects as text, cut as little as it takes to stay under 32 KB together and within 64 levels.
create or replace function rowcast.bound(
    whole_data jsonb, whole_previous jsonb, out data text, out previous text, out truncated boolean
)
language plpgsql immutable set search_path = pg_catalog, pg_temp as $$
declare
    room constant integer := 32767;
    marker constant jsonb := '{"_truncated": true}';
    limits integer[];
begin
    truncated := whole_data @? 'strict $.**{65}' or whole_previous @? 'strict $.**{65}';
    -- Stored JSON is never more than a few times the size of its text, so megabytes need not be printed to be measured.
    if not truncated and pg_column_size(whole_data) + pg_column_size(whole_previous) < 16 * room then
        data := whole_data;
        previous := whole_previous;
        if octet_length(data) + octet_length(previous) <= room then
            return;
        end if;
    end if;

    foreach limits slice 1 in array
        case when truncated then array[[room, room]] end || array[[25, 1000], [5, 200]]
    loop
        data := rowcast.cut_json(whole_data, limits[1], limits[2], 64, room);
        previous := rowcast.cut_json(whole_previous, limits[1], limits[2], 64, room - octet_length(data));
        exit when data is not null and previous is not null;
    end loop;
    truncated := true;
    if data is not null and previous is not null then
        return;
    end if;

    -- The smallest fields are kept, as they are the most for the room, and keys and states are among them.
    with scalars as (
        select side, key,
               case jsonb_typeof(value) when 'string' then to_jsonb(rowcast.cut_text(value #>> '{}', 200)) else value end as value
        from (values (1, whole_data), (2, whole_previous)) sides (side, whole), jsonb_each(whole)
        where jsonb_typeof(value) not in ('array', 'object')
    ), ranked as (
        select side, key, value, sum(size) over (order by size, key collate "C", side) as used
        from scalars, octet_length(to_jsonb(key)::text || ': ' || value::text || ', ') size
    )
    select coalesce(jsonb_object_agg(key, value) filter (where side = 1), '{}') || marker,
           coalesce(jsonb_object_agg(key, value) filter (where side = 2), '{}')
               || case when whole_previous = '{}' then '{}' else marker end
    into data, previous
    from ranked
    where used <= room - 2 * octet_length(marker::text);
end
$$;
