-- code_to_bound() -> text
-- Part of a trigger function: sets `data_text` and `previous_text`, cut down if they are too large or too deep.
create or replace function rowcast.code_to_bound() returns text
language sql immutable set search_path = pg_catalog, pg_temp as $generator$
    select $code$
        data_text := data::text;
        previous_text := previous::text;
        if octet_length(data_text) + octet_length(previous_text) > 32767
            or data @? 'strict $.**{65}' or previous @? 'strict $.**{65}'
        then
            select * into data_text, previous_text, truncated from rowcast.bound(data, previous);
        end if;$code$
$generator$;
