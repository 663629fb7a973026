-- name: authenticate
with token as (
    select * from rowcast.tokens where (hash = %(hash)s or id = %(id)s) and revoked_at is null
      and (expires_at is null or expires_at > now())
), used as (
    update rowcast.tokens set last_used_at = now()
    where id = (
        select id from rowcast.tokens
        where id = (select id from token where last_used_at is null or last_used_at < now() - interval '1 minute')
        for update skip locked)
)
select id, name, store_id, scopes, actor, read_only, rowcast.format_time(expires_at) from token;

-- name: insert
insert into rowcast.tokens (id, name, store_id, scopes, hash)
values (%(id)s, %(name)s, %(store_id)s, %(scopes)s, %(hash)s);

-- name: insert_link
insert into rowcast.tokens (id, name, store_id, scopes, hash, actor, read_only, expires_at)
values (%(id)s, %(name)s, %(store_id)s, %(scopes)s, %(hash)s, %(actor)s, %(read_only)s,
        now() + make_interval(secs => %(expires_in)s))
returning rowcast.format_time(expires_at);

-- name: delete_expired
-- An application may make a link for every page view, so each new link clears away some old ones.
delete from rowcast.tokens
where id = any (array(
    select id from rowcast.tokens where expires_at < now() - interval '1 day'
    order by expires_at limit 100 for update skip locked));

-- name: select
-- An expired link is not listed, but revoking it is no error.
select id, name, store_id, store_id is null as operator, scopes,
       rowcast.format_time(created_at) as created_at,
       rowcast.format_time(last_used_at) as last_used_at,
       rowcast.format_time(revoked_at) as revoked_at,
       rowcast.format_time(expires_at) as expires_at
from rowcast.tokens
where (id = %(id)s or (%(id)s::text is null and (expires_at is null or expires_at > now())))
  and (%(all_stores)s or store_id = %(store_id)s or (store_id is null and %(operator)s))
order by created_at, id;

-- name: revoke
update rowcast.tokens set revoked_at = now() where id = %(id)s and revoked_at is null;
