-- looks_secret(column_name) -> boolean
-- Whether a column is named like a password, token, secret or private key, and not like a fact about one.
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
