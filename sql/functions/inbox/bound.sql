-- bound(whole_data, whole_previous) -> (data, previous, truncated)
-- Two JSON objects as text, cut so that together they stay under 32 KB and within 64 levels. The largest field is
-- cut by one step (see cut_steps), or dropped if it has no step left, and this repeats until the event fits.
--
-- One query finds the same result from the other end. It starts with no fields, takes all fields' steps from the
-- smallest to the largest, each replacing its field's smaller step, and stops at the last point where the event fits.
create or replace function rowcast.bound(
    whole_data jsonb, whole_previous jsonb, out data text, out previous text, out truncated boolean
)
language plpgsql immutable set search_path = pg_catalog, pg_temp set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    room constant integer := 32767;
    marker constant jsonb := '{"_truncated": true}';
    field_count integer;
    kept_count integer;
    room_with_all integer;
    room_with_markers integer;
begin
    -- A value that comes straight from a table may be compressed, which would hide its size. This expands it once.
    whole_data := whole_data #> '{}';
    data := rowcast.whole_json(whole_data);
    previous := rowcast.whole_json(whole_previous);
    truncated := (octet_length(data) + octet_length(previous) <= room) is not true;
    if not truncated then
        return;
    end if;

    -- Each entry's size counts two bytes for a separator, which also pays for its object's braces, if it has entries.
    room_with_all := room - 2 * ((whole_data = '{}')::integer + (whole_previous = '{}')::integer);
    room_with_markers := room - octet_length(marker::text)
        - case when whole_previous = '{}' then 2 else octet_length(marker::text) end;
    field_count := (select count(*) from jsonb_object_keys(whole_data)) + (select count(*) from jsonb_object_keys(whole_previous));

    with steps as (
        select side, key, place, step, entry, octet_length(entry) + 2 as size
        from (values (1, whole_data), (2, whole_previous)) sides (side, whole),
             jsonb_each(whole) with ordinality fields (key, value, place),
             unnest(rowcast.cut_steps(value)) with ordinality cuts (cut, step),
             concat(to_jsonb(key), ': ', cut) entry
        where cut is not null
    ), growth as (
        select *, size - lag(size, 1, 0) over field as added_bytes, (row_number() over field = 1)::integer as added_fields
        from steps window field as (partition by side, place order by step desc)
    ), totals as (
        select side, place, entry, row_number() over taken as turn,
               sum(added_bytes) over taken <= case sum(added_fields) over taken
                   when field_count then room_with_all else room_with_markers end as fits
        from growth window taken as (order by size, side, key collate "C", step desc)
    ), kept as (
        select distinct on (side, place) side, place, entry
        from totals where turn <= (select max(turn) from totals where fits)
        order by side, place, turn desc
    )
    select concat('{', string_agg(entry, ', ' order by place) filter (where side = 1), '}'),
           concat('{', string_agg(entry, ', ' order by place) filter (where side = 2), '}'), count(*)
    into data, previous, kept_count
    from kept;

    if kept_count < field_count then
        data := data::jsonb || marker;
        previous := previous::jsonb || case when whole_previous = '{}' then '{}' else marker end;
    end if;
end
$$;
