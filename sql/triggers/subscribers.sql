create or replace trigger prepare_subscriber before insert or update on rowcast.subscribers
for each row execute function rowcast.prepare_subscriber();

create or replace trigger create_state after insert on rowcast.subscribers
for each row execute function rowcast.reset_subscriber_state();

-- This one runs at commit. Otherwise an application's open transaction would keep the state locked, and
-- dispatchers write to it all the time.
drop trigger if exists reset_state on rowcast.subscribers;
create constraint trigger reset_state after update on rowcast.subscribers
deferrable initially deferred
for each row when ((new.enabled, new.url, new.connection, new.topic, new.rate_limit)
                   is distinct from (old.enabled, old.url, old.connection, old.topic, old.rate_limit))
execute function rowcast.reset_subscriber_state();

create or replace trigger note_creation after insert on rowcast.subscribers
for each row execute function rowcast.note_change();

create or replace trigger note_change after update on rowcast.subscribers
for each row when (new.revision <> old.revision or (new.missed_after is null) <> (old.missed_after is null))
execute function rowcast.note_change();

create or replace trigger announce_creation after insert on rowcast.subscribers
for each row when (new.kind <> 'function') execute function rowcast.announce_subscriber();

create or replace trigger announce_change after update on rowcast.subscribers
for each row when (new.kind <> 'function' and new.revision <> old.revision and old.deleted_at is null)
execute function rowcast.announce_subscriber();
