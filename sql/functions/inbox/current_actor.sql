-- current_actor() -> text
-- Who is writing in this transaction. It has no SET clause, so that callers inline it.
create or replace function rowcast.current_actor() returns text
language sql stable as $$
    select left(coalesce(
        nullif(current_setting('rowcast.actor', true), ''),
        case when current_setting('request.jwt.claims', true) <> '' then rowcast.jwt_actor() end,
        'db:' || session_user::text collate "default"), 500)
$$;
