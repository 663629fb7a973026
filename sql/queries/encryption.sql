-- name: select_all
select owner, value, is_needed from rowcast.stored_secrets

-- name: select_by_key
select row_id, owner, value from rowcast.stored_secrets
where table_name = %(table_name)s and key_id = any (%(key_ids)s)
limit %(limit)s

-- name: swap_in_subscribers
-- Each of these four takes {row id: swaps}, and skips the rows that somebody else has locked.
update rowcast.subscribers s
set secret = rowcast.swap_secret(secret, swaps), bearer = rowcast.swap_secret(bearer, swaps),
    previous_secret = rowcast.swap_secret(previous_secret, swaps),
    earlier_secrets = rowcast.swap_secrets_in_array(earlier_secrets, 'secret', swaps),
    actions = rowcast.swap_secrets_in_array(actions, 'bearer', swaps),
    headers = rowcast.swap_secrets_in_object(headers, swaps),
    oauth2 = rowcast.swap_secret_in_field(oauth2, 'clientSecret', swaps),
    client_certificate = rowcast.swap_secret_in_field(client_certificate, 'key', swaps),
    secrets_revision = secrets_revision + 1
from (
    select id, swaps from jsonb_each(%(rows)s) given (id, swaps) join rowcast.subscribers target using (id)
    for no key update of target skip locked) locked
where s.id = locked.id
returning locked.id

-- name: swap_in_secrets
update rowcast.secrets s set value = rowcast.swap_secret(value, swaps)
from (
    select id, store_id, name, swaps
    from jsonb_each(%(rows)s) given (id, swaps) join rowcast.secrets target on name || '/' || store_id = id
    for no key update of target skip locked) locked
where (s.store_id, s.name) = (locked.store_id, locked.name)
returning locked.id

-- name: swap_in_pending_deliveries
-- The version stays, so an attempt under way can still save. It then encrypts the bearers with its own first key.
update rowcast.pending_deliveries d
set progress = jsonb_set_lax(
    progress, '{bearers}', rowcast.swap_secrets_in_object(progress -> 'bearers', swaps), false, 'return_target')
from (
    select id, swaps from jsonb_each(%(rows)s) given (id, swaps) join rowcast.pending_deliveries target using (id)
    for no key update of target skip locked) locked
where d.id = locked.id
returning locked.id

-- name: swap_in_finished_deliveries
update rowcast.finished_deliveries d
set progress = jsonb_set_lax(
    progress, '{bearers}', rowcast.swap_secrets_in_object(progress -> 'bearers', swaps), false, 'return_target')
from (
    select id, swaps from jsonb_each(%(rows)s) given (id, swaps) join rowcast.finished_deliveries target using (id)
    for no key update of target skip locked) locked
where d.id = locked.id
returning locked.id

-- name: drop_expired_secrets
-- Workers keep a subscriber's secrets in memory until its row changes, so this is also what ends their signing.
update rowcast.subscribers s
set previous_secret = case when previous_secret_until > now() then previous_secret end,
    earlier_secrets = rowcast.replaced_secrets(s) - 0, secrets_revision = secrets_revision + 1
where id in (
    select id from rowcast.subscribers
    where previous_secret is not null
      and least(previous_secret_until, (earlier_secrets -> -1 ->> 'until')::timestamptz) <= now()
    for no key update skip locked)

-- name: describe_subscribers
select s.id, s.kind, s.name, s.store_id from rowcast.subscribers s where s.id = any (%(ids)s)
