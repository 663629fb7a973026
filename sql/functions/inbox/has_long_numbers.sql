-- has_long_numbers(value) -> boolean
-- Whether the very long numbers in a value would by themselves fill an event. jsonb stores 1e131071 in 16 bytes, but
-- prints it as 131,072 digits. Without such numbers, a value's text is at most a few times its stored size.
create or replace function rowcast.has_long_numbers(value jsonb) returns boolean
language plpgsql immutable as $$
declare
    numbers constant jsonb := jsonb_path_query_array(value, 'strict $.** ? (@.type() == "number")');
    number numeric;
    digits integer := 0;
begin
    -- Most values have only a few numbers. Even the longest are then cheaper to print than to run a query over.
    if jsonb_array_length(numbers) <= 16 then
        return octet_length(numbers::text) > 32767;
    end if;
    for number in
        select n::numeric from jsonb_array_elements(numbers) n where scale(n::numeric) > 40 or abs(n::numeric) > 1e40
    loop
        digits := digits + octet_length(number::text);
        exit when digits > 32767;
    end loop;
    return digits > 32767;
end
$$;
