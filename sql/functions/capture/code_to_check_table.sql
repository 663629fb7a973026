-- code_to_check_table(tracking, target, layout) -> text
-- Part of a trigger function: an expression that gives the fields to record, or null if the fast path must not be used,
-- because the trigger is on another table or the table has changed in a way that `layout` does not allow for.
create or replace function rowcast.code_to_check_table(tracking rowcast.trackings, target regclass, layout rowcast.layout)
returns text
language plpgsql stable set search_path = pg_catalog, pg_temp set datestyle = iso set timezone = 'UTC' as $generator$
begin
    -- The fields are looked up when the expression is planned, so adding a plain column does not outdate the function.
    layout.fields := null;
    return format(
        'case when %1$s and rowcast.planned_unmarked(%2$L::rowcast.trackings) = %3$L '
        'then rowcast.planned_fields(rowcast.planned_layout(%2$L::rowcast.trackings), %4$L) end',
        rowcast.code_to_recognize_table(tracking, target), tracking, rowcast.unmarked_columns(tracking, target), layout);
end
$generator$;
