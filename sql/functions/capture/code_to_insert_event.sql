-- code_to_insert_event(layout, family) -> text
-- Part of a trigger function: the INSERT into the inbox. A variable that was left null stands for its default.
-- A deleted row also leaves its store for its children.
create or replace function rowcast.code_to_insert_event(layout rowcast.layout, family rowcast.family) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $generator$
declare
    -- In SQL_ASCII `left` counts bytes, and would split a character.
    cut constant text := case getdatabaseencoding() when 'SQL_ASCII' then 'rowcast.cut_text' else 'left' end;
    store constant text := coalesce(
        case when family.store_via then 'parent_store' end,
        'rowcast.usable_store(data ->> ' || quote_literal(layout.store_column) || ')',
        $$coalesce(store_id, 'default')$$);
begin
    return rowcast.fill_template($code$insert into rowcast.inbox (
            store_id, type, resource, resource_id, actor, actor_name, depth, data, previous, changed,
            table_name, number, display_name, context)
        values (
            {{store}}, coalesce(type, {{updated_type}}), {{resource}}, {{resource_id}},
            coalesce(actor, 'db:' || session_user::text), actor_name, depth, data_text, previous_text, changed,
            {{table_name}}, {{number}}, {{display_name}}, context);{{note_store}}$code$,
        jsonb_build_object(
            'store', store,
            'note_store', case when family.children <> '{}' then format(
                ' if note_keys is not null then perform rowcast.note_deleted_parent(note_keys, %s); end if;', store) end,
            'updated_type', quote_literal(layout.resource || '.updated'),
            'resource', quote_literal(layout.resource),
            'resource_id', (
                select format(
                    case count(*) when 0 then 'null' when 1 then 'data ->> %s' else 'jsonb_build_array(data -> %s)::text' end,
                    string_agg(quote_literal(name), ', data -> ' order by n))
                from unnest(layout.key) with ordinality k (name, n)),
            'table_name', quote_literal(layout.table_name),
            'number', coalesce(cut || '(data ->> ' || quote_literal(layout.number_column) || ', 200)', 'null'),
            'display_name', coalesce(cut || '(data ->> ' || quote_literal(layout.name_column) || ', 200)', 'null')));
end
$generator$;
