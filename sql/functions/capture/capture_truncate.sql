-- capture_truncate(tracking, emptied) -> void
-- Records that the tracked table, or one of its partitions, was truncated.
create or replace function rowcast.capture_truncate(tracking rowcast.trackings, emptied regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp set quote_all_identifiers = off as $$
declare
    note constant text := 'rowcast.truncation_' || tracking.id;
    lineage regclass[];
    relation regclass;
    noted bigint;
begin
    lineage := emptied || array(select relid from pg_partition_ancestors(emptied));
    relation := coalesce(rowcast.tracked_relation(tracking.id), pg_partition_root(emptied), emptied);
    -- A detached partition keeps this trigger, but is no longer tracked.
    if relation <> all (lineage) or rowcast.is_muted() then
        return;
    end if;

    -- Truncating a table fires its own trigger and then each partition's, but should record one event. So the first
    -- saves its event's position in a setting. Any user can change a setting, so the event itself is checked too.
    noted := substring(current_setting(note, true) from '^[0-9]{1,18}$');
    if emptied <> relation and noted is not null and (
        select i.position = noted and i.type = tracking.resource || '.truncated'
               and coalesce(i.data::jsonb ->> 'partition', i.table_name) = any (array_remove(lineage, emptied)::text[])
        from rowcast.inbox i
        where i.position >= noted and i.transaction_id = pg_current_xact_id() and i.table_name = relation::text
          and i.occurred_at >= statement_timestamp()
        order by i.position desc limit 1
    ) then
        return;
    end if;

    noted := rowcast.append_row_events(tracking.resource, relation, array[row(
        rowcast.store_of('{}', tracking.store_column), 'truncated', null,
        jsonb_strip_nulls(jsonb_build_object('partition', nullif(emptied, relation)::regclass::text)), '{}', '{}',
        false, null, null, null)::rowcast.row_event]);
    perform set_config(note, noted::text, true);
exception when others or assert_failure then
    perform rowcast.report_fault(tracking, sqlstate, 'The TRUNCATE has no event.');
    perform rowcast.count_lost_events(1);
end
$$;
