-- code_to_check_table(tracking, target, layout, family) -> text
-- Part of a trigger function: an expression that gives the fields to record, or null if the fast path must not be used,
-- because the trigger is on another table or the table has changed in a way that `layout` or `family` does not allow for.
create or replace function rowcast.code_to_check_table(
    tracking rowcast.trackings, target regclass, layout rowcast.layout, family rowcast.family
) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp set datestyle = iso set timezone = 'UTC' as $generator$
begin
    -- The fields are looked up when the expression is planned, so adding a plain column does not outdate the function.
    layout.fields := null;
    return format(
        'case when %s and rowcast.planned_unmarked(%L::rowcast.trackings) = %L then %s end',
        rowcast.code_to_recognize_table(tracking, target), tracking, rowcast.unmarked_columns(tracking, target),
        rowcast.code_to_check_family(tracking, family, format(
            'rowcast.planned_fields(rowcast.planned_layout(%L::rowcast.trackings), %L)', tracking, layout)));
end
$generator$;
