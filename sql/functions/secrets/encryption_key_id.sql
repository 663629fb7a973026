-- encryption_key_id(stored) -> text
-- The id of the key that a stored secret is encrypted with, or '' if it is plain text. See core/encryption.py.
create or replace function rowcast.encryption_key_id(stored text) returns text
language sql immutable as $$
    select case when pg_catalog.starts_with(stored, E'\x01aes256gcm:') then pg_catalog.split_part(stored, ':', 2) else '' end
$$;
