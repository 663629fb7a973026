-- table_faults() -> rows of (table_name, fault, cure)
-- Everything about tracked tables and schemas that loses events, or may come to.
-- The planner overestimates this query, and would spend seconds compiling it with JIT.
create or replace function rowcast.table_faults() returns table (table_name text, fault text, cure text)
language sql stable security definer set search_path = pg_catalog, pg_temp set jit = off as $$
    with trackings as materialized (
        select t::rowcast.trackings as tracking, rowcast.tracked_relation(t.id) as relation, (
            select c.oid::regclass from pg_class c join pg_namespace n on n.oid = c.relnamespace
            where n.nspname = (parse_ident(t.table_name))[1]::name and c.relname = (parse_ident(t.table_name))[2]::name
        ) as namesake
        from (select t.* from rowcast.trackings saved, rowcast.tracking_in_force(saved) t
              union all select * from rowcast.lost_trackings()) t
    ), located as (
        -- A tracking is displaced if another table has taken its table's name, and has no tracking of its own.
        select *, exists (
            select from pg_class c
            where c.oid = namesake and namesake <> relation and c.relkind in ('r', 'p')
              and not exists (
                  select from rowcast.triggers_on(namesake) g where g.origin <> 'copied' or g.tracking_id <> (tracking).id)
              and relation not in (select relid from pg_partition_tree(namesake))) as is_displaced
        from trackings where relation is not null
    ), live as materialized (
        -- Tracking the old table again would forget the name, and the new table would go unrecorded with no fault to show.
        select *, case
            when not is_displaced then rowcast.track_call(tracking, relation)
            when exists (select from rowcast.triggers_on(namesake)) then rowcast.track_call(tracking, namesake)
            else format('%s; select rowcast.untrack(%L)', rowcast.track_call(tracking, namesake), relation) end as call
        from located
    )
    select (tracking).table_name, 'The table is gone', format('select rowcast.untrack(%L)', (tracking).table_name)
    from trackings where relation is null and namesake is null
    union all
    select (tracking).table_name,
           case when rowcast.tracked_relation(successor.id) = namesake
                then 'Rowcast still holds the options of an earlier table of this name'
                else 'Its trigger is missing, so writes record nothing: the trigger was dropped, or the table was made again' end,
           rowcast.track_call(case when successor.id is null then tracking else successor end, namesake)
    from trackings, rowcast.tracking_of(namesake) successor where relation is null and namesake is not null
    union all
    select namesake::text, format('It is not tracked: the trigger went with the table that is now %s', relation), call
    from live where is_displaced and not exists (select from rowcast.triggers_on(namesake))
    union all
    select relation::text, case
               when for_rows then format('The trigger on %s is disabled, so writes record nothing', target)
               when disabled then format('The TRUNCATE trigger on %s is disabled', target)
               else format('%s has no TRUNCATE trigger, so truncating it would record nothing', target) end, call
    from live, rowcast.missing_triggers((tracking).id, relation)
    union all
    select relation::text, f.fault, f.cure from live, rowcast.replication_faults((tracking).id, relation) f
    union all
    select relation::text, f.fault || ', so events go to the store unassigned', f.cure
    from live, rowcast.family_faults(tracking, relation) f
    union all
    select relation::text, fault, call from live, rowcast.column_faults(tracking, relation) fault
    union all
    select relation::text, 'Its row in rowcast.trackings is gone, as after a schema-only dump. `rowcast migrate` also mends this', call
    from live where (tracking).id not in (select id from rowcast.trackings)
    union all
    select g.relation::text,
           format('Its trigger is a copy of the one on %s, so it records only the columns that were visible when that was tracked%s',
                  live.relation, '. It leaves out ' || (
                      select string_agg(quote_ident(name), ', ') from rowcast.classify_columns(tracking, g.relation)
                      where reason in ('doubt', 'derived')))
           || case when g.relation = namesake then '. Track it again' else '. Untrack it, or give it options of its own' end,
           case when g.relation = namesake then rowcast.track_call(tracking, namesake)
                else format('select rowcast.untrack(%L)', g.relation) end
    from live, rowcast.row_triggers((tracking).id) g
    where g.relation <> live.relation and not g.is_foreign
    union all
    select g.relation::text,
           'Its trigger came from another database without its options, so writes record nothing. The statement given '
           'records only the key, so edit it to add the columns that are not hidden',
           format('select rowcast.track(%L, include => %L)',
                  g.relation, coalesce(rowcast.primary_key(g.relation, rowcast.column_names(g.relation)), '{}'))
    from trackings, rowcast.row_triggers((tracking).id) g
    where g.is_foreign
    union all
    select part.relation::text,
           format('It is a partition of %s, and both are tracked, so each write records two events', whole.relation),
           format('select rowcast.untrack(%L)', part.relation)
    from live part, pg_partition_ancestors(part.relation) ancestor join live whole on whole.relation = ancestor.relid
    where whole.relation <> part.relation
    union all
    select relation::text, format('Its new owner %s may not yet add partitions', c.relowner::regrole),
           format('grant execute on function rowcast.capture_%s() to %s', (tracking).id, c.relowner::regrole)
    from live join pg_class c on c.oid = relation
    where c.relkind = 'p' and not has_function_privilege(c.relowner, to_regproc('rowcast.capture_' || (tracking).id), 'execute')
    union all
    select r::text, format('It is not tracked, though its schema %I is', s.schema_name),
           format('select rowcast.track(%1$L), or to leave it out, select rowcast.untrack(%1$L)', r)
    from rowcast.tracked_schemas s, rowcast.schema_tables(s.schema_name) r
    where not exists (select from trackings where r in (relation, namesake))
    order by 1, 2
$$;
