-- Triggers run in the order of their names, so this sees what `prepare_subscriber` has cleared for a deletion.
create or replace trigger remember_replaced_secrets before update on rowcast.subscribers
for each row when (old.previous_secret is not null) execute function rowcast.remember_replaced_secrets();

-- Re-encrypting a secret or dropping an expired one is no edit, but workers must load the subscriber again.
create or replace trigger note_secrets_change after update on rowcast.subscribers
for each row when (new.secrets_revision <> old.secrets_revision) execute function rowcast.note_change();
