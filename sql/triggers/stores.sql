-- Requests carry their store's name, source and mode, and the values of its named secrets.
create or replace trigger note_change after update of name, source, mode on rowcast.stores
for each row execute function rowcast.note_change();

create or replace trigger note_change after insert or update or delete on rowcast.secrets
for each row execute function rowcast.note_change();

create or replace trigger check_store before insert on rowcast.tokens
for each row execute function rowcast.check_store_takes();

-- A worker registers its functions as it starts, which must not fail.
create or replace trigger check_store before insert on rowcast.subscribers
for each row when (new.kind <> 'function') execute function rowcast.check_store_takes();
