-- describe_family_write(tracking, family, layout, verb, source, old_row, store_before) -> (events, note_keys, note_store)
-- describe_write for a table that has store_via, or is the parent of one that has. It also gives the arguments for
-- note_deleted_parent, if the write takes a key away from the row's children.
create or replace function rowcast.describe_family_write(
    tracking rowcast.trackings, family rowcast.family, layout rowcast.layout, verb text, source anyelement,
    old_row anyelement, store_before text, out events rowcast.row_event[], out note_keys text[], out note_store text
)
language plpgsql as $$
declare
    has_old constant boolean := verb in ('updated', 'deleted');
    keeps_parent boolean := verb = 'deleted';
    old_store text;
    new_store text;
begin
    if not family.store_via then
        events := rowcast.describe_write(layout, verb, source, old_row);
    else
        if verb = 'updated' and family.path is not null then
            execute format('select %s is not distinct from %s',
                rowcast.code_to_name_parent(family.path[1], '($1)', true), rowcast.code_to_name_parent(family.path[1], '($2)', true))
            into keeps_parent using source, old_row;
        end if;
        if has_old then
            old_store := rowcast.usable_store(rowcast.parent_store(tracking, family, old_row, true, store_before));
        end if;
        new_store := case when keeps_parent then old_store
                          else rowcast.usable_store(rowcast.parent_store(tracking, family, source, false, null)) end;
        if old_store <> new_store then
            events := rowcast.describe_write(layout, 'deleted', old_row, old_row) || rowcast.describe_write(layout, 'created', source, source);
        else
            events := rowcast.describe_write(layout, verb, source, old_row);
        end if;
        for n in 1 .. cardinality(events) loop
            events[n].store_id := case events[n].verb when 'deleted' then old_store else new_store end;
        end loop;
        -- The parent that a new row waits for, under a deferred key, is not the one that was deleted before.
        if verb = 'created' and new_store = 'unassigned' and family.path is not null then
            execute format(
                'select array[%1$s], ''unassigned'' where rowcast.noted_store(%1$s) is not null',
                rowcast.code_to_name_parent(family.path[1], '($1)', true))
            into note_keys, note_store using source;
        end if;
    end if;

    if has_old and family.children <> '{}' then
        execute format('select array(select unnest(%s) except select unnest(%s) where $3)',
            rowcast.code_to_list_keys(family, '($2)'), rowcast.code_to_list_keys(family, '($1)'))
        into note_keys using source, old_row, verb = 'updated';
        if note_keys <> '{}' then
            note_store := coalesce(old_store, rowcast.store_of(
                (rowcast.column_json(old_row, array_remove(array[layout.store_column], ''))).fields, layout.store_column));
        end if;
    end if;
end
$$;
