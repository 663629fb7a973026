-- remove_tracking(relation, gone_name) -> boolean
-- The part of `untrack` that runs as Rowcast's owner. With a null relation, it forgets a dropped table by its name.
create or replace function rowcast.remove_tracking(relation regclass, gone_name text) returns boolean
language plpgsql security definer
set search_path = pg_catalog, pg_temp set lock_timeout = '2s' set client_min_messages = warning as $$
declare
    ids integer[];
begin
    perform rowcast.recover_trackings();
    if relation is null then
        ids := array(
            select id from rowcast.trackings
            where parse_ident(gone_name) in (parse_ident(table_name), (parse_ident(table_name))[2:])
              and rowcast.tracked_relation(id) is null);
        if cardinality(ids) <> 1 then
            raise undefined_table using message = format('There is no table %s', gone_name),
                hint = 'Name a dropped table as rowcast.tracked_tables does, with its schema.';
        end if;
    else
        perform rowcast.check_owner(relation, session_user);
        ids := array_remove(array[(rowcast.tracking_of(relation)).id], null);
        if ids = '{}' and exists (
            select from pg_partition_ancestors(relation) where (rowcast.tracking_of(relid)).id is not null
        ) then
            perform rowcast.refuse('relation', format('%s is a partition of a tracked table', relation),
                'Untrack that table, or detach the partition.');
        end if;
        update rowcast.tracked_schemas set left_out = left_out || relation::text
        where relation in (select rowcast.schema_tables(schema_name));
    end if;

    perform rowcast.forget_tracking(id) from unnest(ids) id;
    perform rowcast.refresh_family(relation) where relation is not null;
    -- Untracking a schema's last table untracks the schema too.
    delete from rowcast.tracked_schemas s
    where ids <> '{}' and (cardinality(left_out) > 0 or to_regnamespace(quote_ident(schema_name)) is null)
      and not exists (select from rowcast.schema_tables(s.schema_name));
    return ids <> '{}';
exception when lock_not_available then
    raise lock_not_available using
        message = format('Gave up waiting for a lock on %s, which another transaction is using', relation),
        hint = 'Nothing has changed. Try again when that transaction has ended.';
end
$$;
