-- code_to_bound() -> text
-- Part of a trigger function: sets `data_text` and `previous_text`, or leaves the fast path if they must be cut.
-- A value stored in under 4 KB is printed at once, as even the longest numbers can't take its text past 40 MB.
create or replace function rowcast.code_to_bound() returns text
language sql immutable set search_path = pg_catalog, pg_temp as $generator$
    select $code$
        data_text := case when pg_column_size(data) < 4096 then data::text end;
        previous_text := case when pg_column_size(previous) < 4096 then previous::text end;
        if (octet_length(data_text) + octet_length(previous_text) > 32767
            or data @? 'strict $.**{65}' or previous @? 'strict $.**{65}') is not false
        then
            data_text := rowcast.whole_json(data);
            previous_text := rowcast.whole_json(previous);
            exit fast_path when (octet_length(data_text) + octet_length(previous_text) > 32767) is not false;
        end if;$code$
$generator$;
