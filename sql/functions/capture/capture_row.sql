-- capture_row(tracking, relation, layout, verb, source, old_row, family, store_before) -> void
-- The general path: records any write to a row, whatever has happened to the table and whatever the row holds.
-- Generated trigger functions handle the usual cases faster, and call this for the rest. A null layout or family is
-- looked up. `store_before` is what store_before_statement gave.
--
-- An exception block that writes uses up a subtransaction id, and more than 64 in one transaction slow the whole
-- server. So only a transaction's first insert into the inbox is made inside one. That insert locks the inbox against
-- DDL until the commit, which leaves little that can make a later insert fail.
create or replace function rowcast.capture_row(
    tracking rowcast.trackings, relation regclass, layout rowcast.layout, verb text, source anyelement, old_row anyelement,
    family rowcast.family, store_before text
) returns void
language plpgsql
set search_path = pg_catalog, pg_temp set timezone = 'UTC' set datestyle = iso set intervalstyle = iso_8601
set bytea_output = hex set extra_float_digits = 1 set lc_monetary = 'C' set quote_all_identifiers = off as $$
declare
    events rowcast.row_event[];
    written record;
    note_keys text[];
    note_store text;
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
        -- A fault is not trusted, as the family may have been planned under a snapshot that missed the parent.
        if tracking.store_column is not null and (family.store_via is null or family.fault is not null) then
            family := rowcast.family_of(tracking, relation);
        end if;
        if family.store_via or family.children <> '{}' then
            written := rowcast.describe_family_write(tracking, family, layout, verb, source, old_row, store_before);
            events := written.events;
            note_keys := written.note_keys;
            note_store := written.note_store;
        else
            events := rowcast.describe_write(layout, verb, source, old_row);
        end if;
    exception when others or assert_failure then
        perform rowcast.report_fault(tracking, sqlstate, 'An event without data stands in for it, if one can be made.');
        begin
            events := array[rowcast.describe_gap(layout, verb, source)];
            if family.store_via then
                events[1].store_id := rowcast.usable_store(rowcast.parent_store(tracking, family, source, verb = 'deleted', store_before));
            end if;
        exception when others or assert_failure then
            perform rowcast.count_lost_events(1);
            return;
        end;
    end;

    if cardinality(events) = 0 and note_store is null then
        return;
    elsif current_setting('rowcast.appending', true) = 'on' then
        perform rowcast.append_row_events(tracking.resource, relation, events);
        if note_store is not null then
            perform rowcast.note_deleted_parent(note_keys, note_store);
        end if;
        return;
    end if;
    begin
        perform rowcast.append_row_events(tracking.resource, relation, events);
        if note_store is not null then
            perform rowcast.note_deleted_parent(note_keys, note_store);
        end if;
    exception when others or assert_failure then
        perform rowcast.report_fault(tracking, sqlstate, 'The inbox refused its event.');
        perform rowcast.count_lost_events(cardinality(events));
    end;
end
$$;
