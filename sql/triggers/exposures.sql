create or replace trigger start_exposure before insert or update on rowcast.exposures
for each row execute function rowcast.start_alias();

create or replace trigger note_change after insert or update or delete on rowcast.exposures
for each row execute function rowcast.note_exposure_change();

create or replace trigger note_exposure_change after insert or update or delete on rowcast.trackings
for each row execute function rowcast.note_exposure_change();
