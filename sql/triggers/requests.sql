create or replace trigger guard_credentials before update of url on rowcast.subscribers
for each row when (new.from_sql and (new.oauth2 is not null or new.client_certificate is not null))
execute function rowcast.guard_credentials();

create or replace trigger note_key_change after insert or update of resource, key on rowcast.trackings
for each row execute function rowcast.note_key_change();
