-- note_exposure_change() -> trigger
-- Makes workers load the exposures again: after an edit of one, or after `track` has changed what a table hides.
create or replace function rowcast.note_exposure_change() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if tg_table_name = 'exposures' or exists (select from rowcast.exposures) then
        insert into rowcast.change_feed (kind) values ('routes');
    end if;
    return null;
end
$$;
