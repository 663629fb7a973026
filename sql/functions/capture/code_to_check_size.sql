-- code_to_check_size(tracking, target) -> text
-- Part of a trigger function: leaves the fast path if the row may be too large to convert in one piece.
--
-- Compression shrinks a value by at most 255 to 1, so a row that is stored in under 2 KB needs no closer look. The
-- exception is a compressed array, composite or multirange, whose members can expand again (see expanded_size).
-- Up to 64 KB, text and bytea need none either. A larger row would have to be cut anyway.
create or replace function rowcast.code_to_check_size(tracking rowcast.trackings, target regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp as $generator$
    select rowcast.fill_template($code$
            if pg_column_size(new) > 2000 or pg_column_size(old) > 2000{{or_compressed}} then
                exit fast_path when pg_column_size(new) > 65536 or pg_column_size(old) > 65536
                    or case when {{is_tracked_table}} then rowcast.planned_containers({{relation}}) <> {{containers}} end
                    or {{new_is_too_large}} or {{old_is_too_large}};
            end if;$code$,
        jsonb_build_object(
            'or_compressed', (
                select string_agg(format(
                    ' or coalesce(pg_column_compression(new.%1$s), pg_column_compression(old.%1$s)) is not null',
                    rowcast.quote_field(a.attname)), '' order by a.attnum)
                from pg_attribute a join pg_type t on t.oid = a.atttypid
                where a.attrelid = target and a.attname = any (containers) and t.typcategory in ('A', 'C', 'R')),
            'is_tracked_table', rowcast.code_to_recognize_table(tracking, target),
            'relation', format('rowcast.planned_relation(%s)', tracking.id),
            'containers', quote_literal(containers),
            'new_is_too_large', rowcast.code_to_test_size('new', containers),
            'old_is_too_large', rowcast.code_to_test_size('old', containers)))
    from rowcast.planned_containers(target) containers
$generator$;
