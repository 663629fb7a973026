-- code_to_find_store(tracking, family) -> text
-- Part of a trigger function: sets `parent_store` for a table with store_via, or leaves the fast path.
--
-- The family is checked again after the query, which may have waited for a lock while the parent was altered.
-- Serializable transactions that both wrote and read deleted_parents would abort each other, so they are left to the
-- general path, which tries the statement's snapshot first.
create or replace function rowcast.code_to_find_store(tracking rowcast.trackings, family rowcast.family) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select case when family.path is null then 'exit fast_path;' else rowcast.fill_template($code$
        if tg_op = 'INSERT' then
            {{look_up_new}} into parent_store;
        else
            {{look_up_old}} into parent_store;
        end if;
        if {{checked_store}} is null then
            parent_store := {{checked_fallback}};
            exit fast_path when parent_store is null;
        end if;$code$,
        jsonb_build_object(
            'look_up_new', rowcast.code_to_look_up_store(family, 'new', false),
            'look_up_old', rowcast.code_to_look_up_store(family, 'old', false),
            'checked_store', '(' || rowcast.code_to_check_family(tracking, family, 'parent_store') || ')',
            'checked_fallback', rowcast.code_to_check_family(tracking, family, format(
                $$case when %s then 'unassigned'
                     when tg_op <> 'INSERT' and current_setting('transaction_isolation') <> 'serializable'
                     then rowcast.noted_store(%s) end$$,
                (select string_agg(format('num_nonnulls(%s, %s) = 0',
                    rowcast.code_to_name_column('new', family.path[1].child, number),
                    rowcast.code_to_name_column('old', family.path[1].child, number)), ' or ')
                 from unnest(family.path[1].child_columns) number),
                rowcast.code_to_name_parent(family.path[1], 'old', true))))) end
    where family.store_via
$generator$;
