create or replace trigger prepare_subscriber before insert or update on rowcast.subscribers
for each row execute function rowcast.prepare_subscriber();

create or replace trigger create_state after insert on rowcast.subscribers
for each row execute function rowcast.reset_subscriber_state();

create or replace trigger reset_state after update on rowcast.subscribers
for each row when (new.enabled and not old.enabled) execute function rowcast.reset_subscriber_state();

-- Deferred, or an application's open transaction would hold the state that a running deliver job writes to.
drop trigger if exists reset_state_for_new_url on rowcast.subscribers;
create constraint trigger reset_state_for_new_url after update on rowcast.subscribers
deferrable initially deferred
for each row when (new.enabled and new.url <> old.url) execute function rowcast.reset_subscriber_state();

create or replace trigger note_new_route after insert on rowcast.subscribers
for each row execute function rowcast.note_routing_change();

create or replace trigger note_changed_route after update on rowcast.subscribers
for each row when (
    new.revision <> old.revision
    or (new.missed_after is null) <> (old.missed_after is null)
    or (new.start_snapshot is null) <> (old.start_snapshot is null))
execute function rowcast.note_routing_change();

create or replace trigger announce_creation after insert on rowcast.subscribers
for each row when (new.kind <> 'function') execute function rowcast.announce_subscriber();

create or replace trigger announce_change after update on rowcast.subscribers
for each row when (new.kind <> 'function' and new.revision <> old.revision and old.deleted_at is null)
execute function rowcast.announce_subscriber();
