-- prepare_marks(tracking, relation) -> text[]
-- Makes the domain for a tracking's marks, and returns the statements that put them on the table.
-- Through the domain, Rowcast's owner can remove them, and so does dropping the schema. They gather no statistics.
create or replace function rowcast.prepare_marks(tracking rowcast.trackings, relation regclass) returns text[]
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    statements constant text[] := array(
        select format(
            'create statistics %1$s.%2$I on ((%3$I is null)::rowcast.mark_%4$s) from %5$s; '
            'alter statistics %1$s.%2$I set statistics 0',
            c.relnamespace::regnamespace, rowcast.mark_name(tracking.id, a.attname), a.attname, tracking.id, relation)
        from pg_class c join pg_attribute a on a.attrelid = c.oid
        where c.oid = relation and a.attname = any (rowcast.marked_columns(tracking)) and a.attgenerated <> 'v');
begin
    if statements <> '{}' then
        execute format('create domain rowcast.mark_%1$s as boolean; grant usage on domain rowcast.mark_%1$s to public',
                       tracking.id);
    end if;
    return statements;
end
$$;
