-- unmarked_columns(tracking, relation) -> text
-- Lists the hidden columns that only notes can follow through a rename, by table OID and column number. The fast path
-- makes no notes, so it must not be used once this list has changed, even if the columns' names are the same.
create or replace function rowcast.unmarked_columns(tracking rowcast.trackings, relation regclass) returns text
language sql stable set search_path = pg_catalog, pg_temp as $$
    select coalesce(string_agg(format('%s.%s', relation::oid, number), ' '), '')
    from rowcast.classify_columns(tracking, relation)
    where case when reason in ('option', 'kept', 'unlisted')
               then (select rules.table_oid <> relation
                            and not rowcast.can_identify_columns(tracking, rules, relation, rowcast.column_names(relation))
                     from rowcast.column_rules_of(tracking.id) rules)
               else reason <> 'virtual' end
$$;
