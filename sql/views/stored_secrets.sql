-- Every secret that Rowcast stores, as it is stored. A new kind of secret is added here, and to the
-- `swap_in_*` query of its table in queries/encryption.sql.
--   owner      What the encryption binds it to: a subscriber's id, or a named secret's name and store.
--   is_needed  Whether deliveries wait if it can't be decrypted. They do without a replaced signing secret.
create or replace view rowcast.stored_secrets as
select table_name, row_id, owner, value, is_needed, rowcast.encryption_key_id(value) as key_id
from (
    select 'subscribers' as table_name, s.id as row_id, s.id as owner, secret.value, secret.is_needed
    from rowcast.subscribers s, lateral (
        values (s.secret, true), (s.bearer, true), (s.previous_secret, false),
               (s.oauth2 ->> 'clientSecret', true), (s.client_certificate ->> 'key', true)
        union all select value, true from jsonb_each_text(s.headers)
        union all select action ->> 'bearer', true from jsonb_array_elements(s.actions) action
        union all select entry ->> 'secret', false from jsonb_array_elements(s.earlier_secrets) entry
    ) secret (value, is_needed)
    union all
    select 'secrets', name || '/' || store_id, name || '/' || store_id, value, true from rowcast.secrets
    union all
    select 'pending_deliveries', d.id, d.subscriber_id, bearer.value, true
    from rowcast.pending_deliveries d, jsonb_each_text(d.progress -> 'bearers') bearer
    where d.progress ? 'bearers'
    union all
    -- Of finished runs, only dead letters keep their bearers.
    select 'finished_deliveries', d.id, d.subscriber_id, bearer.value, false
    from rowcast.finished_deliveries d, jsonb_each_text(d.progress -> 'bearers') bearer
    where d.subscriber_id is not null and d.status = 'failed' and d.progress ? 'bearers'
) secrets
where value <> '';
