-- checked_context(setting) -> text
-- The setting as an event's context, or null if set_context would have refused it. Any user can change the setting
-- directly, and what this returns is put into JSON documents without being parsed again.
create or replace function rowcast.checked_context(setting text) returns text
language plpgsql stable as $$
declare
    context jsonb;
    printed text;
begin
    if octet_length(setting) > 2048 then
        return null;
    end if;
    context := setting;
    -- Only a number with an exponent can print far longer than it was written.
    printed := case when setting ~ '[0-9][eE][-+]?[0-9]{3}' then rowcast.whole_json(context) else context::text end;
    return case when starts_with(printed, '{') and octet_length(printed) <= 2048 and not context @? 'strict $.**{65}'
                then printed end;
exception when data_exception or program_limit_exceeded or feature_not_supported then
    return null;
end
$$;
