-- looks_secret(column_name) -> boolean
-- Only release 1.0 calls this. A write that waits for the upgrade inside the old trigger function goes on with the
-- old code, and would fail without it.
create or replace function rowcast.looks_secret(column_name text) returns boolean
language plpgsql immutable strict set search_path = pg_catalog, pg_temp as $$
begin
    if lower(column_name collate "C") !~ 'pass|pwd|secret|token|key|credential' then
        return false;
    end if;
    column_name := rowcast.snake_case(column_name);
    return column_name ~ ('pass_?(word|phrase|code)|passwd|(^|_)pwd(_|$)|secret(?!ar)|token(?!i[sz])|credential'
                          || '|(private|priv|api|access|signing|encryption)_?key')
        and column_name !~ '_(at|on|id|count|type|used)$|(input|output|prompt|completion|total|max)_tokens$';
end
$$;
