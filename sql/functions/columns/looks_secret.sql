-- looks_secret(relation, column_name) -> boolean
-- The default redaction: whether a column is named like a password, token, one-time code, secret or private key.
-- A fact about a secret, such as its expiry or a boolean, does not count.
create or replace function rowcast.looks_secret(relation regclass, column_name text) returns boolean
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
declare
    secret_key constant text := '(private|priv|api|access|signing|encryption|hmac)_?key';
    words text;
begin
    -- Most names fail this cheap test, and skip the rest.
    if lower(column_name collate "C") !~ 'pass|pwd|secret|token|key|credential|otp|code|crypt|cipher|value' then
        return false;
    end if;
    words := rowcast.snake_case(column_name);
    if words = 'value' then
        if (select rowcast.snake_case(relname) from pg_class where oid = relation)
            !~ ('(password|secret|token|credential|' || secret_key || ')s?$')
        then
            return false;
        end if;
    elsif words !~ concat_ws('|',
            'pass_?(word|phrase|code)|passwd|(^|_)pwd(_|$)|secret(?!ar)|token(?!i[sz])|credential', secret_key,
            '(^|_)[th]?otp(_?(code|key|seed)s?(_|$)|$)',
            '(^|_)(o?auth|authori[sz]ation|verification|recovery|backup|reset|mfa)_?codes?(_|$)', 'code_?verifier',
            '(^|_)encrypted(_|$)|cipher_?text')
        or words ~ '_(at|on|id|count|type|used)$|(input|output|prompt|completion|total|max)_tokens$'
    then
        return false;
    end if;
    return not rowcast.is_boolean(relation, column_name);
end
$$;
