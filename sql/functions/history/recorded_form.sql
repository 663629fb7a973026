-- recorded_form(source, layout) -> (fields, inexact)
-- A live row as an event would hold it, before bounding. The settings are those of capture_row.
create or replace function rowcast.recorded_form(source anyelement, layout rowcast.layout, out fields jsonb, out inexact text[])
language plpgsql
set search_path = pg_catalog, pg_temp set timezone = 'UTC' set datestyle = iso set intervalstyle = iso_8601
set bytea_output = hex set extra_float_digits = 1 set lc_monetary = 'C' set quote_all_identifiers = off as $$
declare
    converted constant record := rowcast.row_json(source, layout);
begin
    fields := rowcast.redact(converted.fields, layout.redacted);
    inexact := converted.inexact;
end
$$;
