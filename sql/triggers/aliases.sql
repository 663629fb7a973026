create or replace trigger start_alias before insert or update on rowcast.aliases
for each row execute function rowcast.start_alias();

create or replace trigger note_change after insert or update or delete on rowcast.aliases
for each row execute function rowcast.note_change();
