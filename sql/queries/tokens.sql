-- name: authenticate
with token as (
    select * from rowcast.tokens where (hash = %(hash)s or id = %(id)s) and revoked_at is null
), used as (
    update rowcast.tokens set last_used_at = now()
    where id = (
        select id from rowcast.tokens
        where id = (select id from token where last_used_at is null or last_used_at < now() - interval '1 minute')
        for update skip locked)
)
select id, name, store_id, scopes from token;

-- name: insert
insert into rowcast.tokens (id, name, store_id, scopes, hash)
values (%(id)s, %(name)s, %(store_id)s, %(scopes)s, %(hash)s);

-- name: select
select id, name, store_id, store_id is null as operator, scopes,
       rowcast.format_time(created_at) as created_at,
       rowcast.format_time(last_used_at) as last_used_at,
       rowcast.format_time(revoked_at) as revoked_at
from rowcast.tokens
where (%(id)s::text is null or id = %(id)s)
  and (%(all_stores)s or store_id = %(store_id)s or (store_id is null and %(operator)s))
order by created_at, id;

-- name: revoke
update rowcast.tokens set revoked_at = now() where id = %(id)s and revoked_at is null;
