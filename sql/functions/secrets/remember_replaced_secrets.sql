-- remember_replaced_secrets() -> trigger
-- A rotation moves the secret to `previous_secret`. This keeps the four newest of those that were replaced before
-- it. Clearing `previous_secret` ends them all.
create or replace function rowcast.remember_replaced_secrets() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if new.previous_secret is null then
        new.earlier_secrets := '[]';
    elsif new.secret <> old.secret and new.secrets_revision = old.secrets_revision then
        new.earlier_secrets := jsonb_path_query_array(rowcast.replaced_secrets(old), '$[0 to 3]');
    end if;
    return new;
end
$$;
