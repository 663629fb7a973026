-- same_value(source, other, name) -> boolean
-- Whether that column holds the same bytes in both rows. It compares columns whose JSON is inexact, and works for
-- any type, even one with no equality operator.
create or replace function rowcast.same_value(source anyelement, other anyelement, name text) returns boolean
language plpgsql as $$
declare
    same boolean;
begin
    -- The subquery keeps the planner from making its own copies of the values.
    execute format('select record_image_eq(row((a).%1$I), row((b).%1$I)) from (select $1 as a, $2 as b offset 0) pair', name)
    into same using source, other;
    return same;
end
$$;
