-- capture_row(tracking, relation, layout, verb, source, old_row) -> void
-- The general path: records any write to a row, whatever has happened to the table and whatever the row holds.
-- Generated trigger functions handle the usual cases faster, and call this for the rest. A null layout is looked up.
--
-- An exception block that writes uses up a subtransaction id, and more than 64 in one transaction slow the whole
-- server. So only a transaction's first insert into the inbox is made inside one. That insert locks the inbox against
-- DDL until the commit, which leaves little that can make a later insert fail.
create or replace function rowcast.capture_row(
    tracking rowcast.trackings, relation regclass, layout rowcast.layout, verb text, source anyelement, old_row anyelement
) returns void
language plpgsql
set search_path = pg_catalog, pg_temp set timezone = 'UTC' set datestyle = iso set intervalstyle = iso_8601
set bytea_output = hex set extra_float_digits = 1 set lc_monetary = 'C' set quote_all_identifiers = off as $$
declare
    events rowcast.row_event[];
begin
    begin
        if rowcast.is_muted() then
            -- A migration may fill a new hidden column while muted, and rename it before any other write.
            begin
                perform rowcast.note_later_secrets(tracking, relation, layout) where layout.resource is not null;
            exception when others then
                null;
            end;
            return;
        end if;
        if layout.resource is null then
            layout := rowcast.layout_of(tracking, relation);
        end if;
        perform rowcast.note_later_secrets(tracking, relation, layout);
        events := rowcast.describe_write(layout, verb, source, old_row);
    exception when others or assert_failure then
        perform rowcast.report_fault(tracking, sqlstate, 'An event without data stands in for it, if one can be made.');
        begin
            events := array[rowcast.describe_gap(layout, verb, source)];
        exception when others or assert_failure then
            perform rowcast.count_lost_events(1);
            return;
        end;
    end;

    if cardinality(events) = 0 then
        return;
    elsif current_setting('rowcast.appending', true) = 'on' then
        perform rowcast.append_row_events(tracking.resource, relation, events);
        return;
    end if;
    begin
        perform rowcast.append_row_events(tracking.resource, relation, events);
    exception when others or assert_failure then
        perform rowcast.report_fault(tracking, sqlstate, 'The inbox refused its event.');
        perform rowcast.count_lost_events(cardinality(events));
    end;
end
$$;
