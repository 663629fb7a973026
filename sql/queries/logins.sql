-- name: insert
insert into rowcast.logins (hash, kind, token_id, expires_at)
values (%(hash)s, %(kind)s, %(token_id)s, now() + %(lifetime)s);

-- name: token_of_session
select token_id from rowcast.logins where hash = %(hash)s and kind = 'session' and expires_at > now();

-- name: spend_link
delete from rowcast.logins where hash = %(hash)s and kind = 'link' and expires_at > now() returning token_id;

-- name: delete
delete from rowcast.logins where hash = %(hash)s;

-- name: delete_expired
with logins as (
    delete from rowcast.logins
    where hash in (select hash from rowcast.logins where expires_at <= now() for update skip locked)
)
delete from rowcast.login_guesses
where client in (select client from rowcast.login_guesses where expires_at <= now() for update skip locked);

-- name: count_guess
insert into rowcast.login_guesses as seen (client, guess_count, expires_at)
values (%(client)s, 1, now() + %(window)s)
on conflict (client) do update set guess_count = seen.guess_count + 1
where seen.guess_count < %(most)s
returning true;

-- name: uncount_guess
update rowcast.login_guesses set guess_count = guess_count - 1 where client = %(client)s and guess_count > 0;
