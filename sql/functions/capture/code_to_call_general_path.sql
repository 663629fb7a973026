-- code_to_call_general_path(tracking, target, family) -> text
-- Part of a trigger function: hands a write that the fast path did not record to capture_truncate or capture_row.
create or replace function rowcast.code_to_call_general_path(tracking rowcast.trackings, target regclass, family rowcast.family)
returns text
language sql stable set search_path = pg_catalog, pg_temp set datestyle = iso set timezone = 'UTC' as $generator$
    select rowcast.fill_template($code$
    if tg_argv[0] <> {{trigger_argument}} then
        -- The trigger came in a dump of another database, and these are not its table's options.
        null;
    elsif tg_op = 'TRUNCATE' then
        perform rowcast.capture_truncate({{tracking}}, tg_relid);
    else{{read_store_before}}
        perform rowcast.capture_row(
            {{tracking}},
            case when {{relation}} = tg_relid or {{relation}} in (select relid from pg_partition_ancestors(tg_relid))
                 then {{relation}} else coalesce(pg_partition_root(tg_relid), tg_relid) end,
            case when {{is_tracked_table}} then rowcast.planned_layout_or_null({{tracking}}) end,
            case tg_op when 'INSERT' then 'created' when 'UPDATE' then 'updated' else 'deleted' end,
            case tg_op when 'DELETE' then old else new end, old, {{family}}, {{store_before}});
    end if;$code$,
        jsonb_build_object(
            'tracking', format('%L::rowcast.trackings', tracking),
            'trigger_argument', quote_nullable((rowcast.column_rules_of(tracking.id)).trigger_argument),
            'relation', format('rowcast.planned_relation(%s)', tracking.id),
            'is_tracked_table', is_tracked_table,
            'read_store_before', case when family.store_via then format(
                $$ parent_store := case when tg_op <> 'INSERT' then rowcast.store_before_statement(%s, old) end;$$, planned_family) end,
            'family', case when family.store_via or tracking.store_column is not null then planned_family else 'null' end,
            'store_before', case when family.store_via then 'parent_store' else 'null' end))
    from rowcast.code_to_recognize_table(tracking, target) is_tracked_table,
         format('case when %s then %s end', is_tracked_table, rowcast.code_to_watch_parents(
             family, format('rowcast.planned_family(%L::rowcast.trackings)', tracking))) planned_family
$generator$;
