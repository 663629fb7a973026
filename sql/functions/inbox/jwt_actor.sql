-- jwt_actor() -> text
-- `user:<sub>` from the claims that PostgREST and Supabase set, or null if they hold no subject.
create or replace function rowcast.jwt_actor() returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
begin
    return 'user:' || nullif(current_setting('request.jwt.claims', true)::jsonb ->> 'sub', '');
exception when data_exception or program_limit_exceeded or feature_not_supported then
    return null;
end
$$;
