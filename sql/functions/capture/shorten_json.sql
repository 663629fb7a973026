-- shorten_json(field) -> jsonb
-- A value that can't fit in an event, cut by the first step of bounding that lets it fit. Null if none does.
create or replace function rowcast.shorten_json(field jsonb) returns jsonb
language sql immutable strict set plan_cache_mode = force_generic_plan as $$
    select coalesce(rowcast.cut_json(field, 25, 1000), rowcast.cut_json(field, 5, 200))::jsonb
$$;
