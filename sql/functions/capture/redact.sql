-- redact(fields, redacted) -> jsonb
-- The object with "[redacted]" for each of those fields that is set.
create or replace function rowcast.redact(fields jsonb, redacted text[]) returns jsonb
language plpgsql immutable as $$
declare
    name text;
begin
    foreach name in array redacted loop
        if fields -> name <> 'null' then
            fields := jsonb_set(fields, array[name], '"[redacted]"');
        end if;
    end loop;
    return fields;
end
$$;
