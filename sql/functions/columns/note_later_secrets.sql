-- note_later_secrets(tracking, relation, layout) -> void
-- Notes the name and number of each hidden column, so that one without a mark stays hidden when it is renamed.
-- Only a table's owner can make marks, and this runs as Rowcast's owner.
create or replace function rowcast.note_later_secrets(tracking rowcast.trackings, relation regclass, layout rowcast.layout)
returns void
language plpgsql as $$
begin
    -- Under serializable isolation, two writers that both read and wrote the notes could not both commit.
    -- They leave it to a worker.
    if cardinality(layout.omitted || layout.redacted) = 0 or current_setting('transaction_isolation') = 'serializable' then
        return;
    end if;
    -- This runs for every write that takes the general path, so classifying waits until a note is known to be missing.
    if cardinality(layout.omitted || layout.redacted) > (
        select count(distinct s.column_name)
        from rowcast.later_secrets s
        join pg_attribute a on (a.attrelid, a.attnum, a.attname) = (relation, s.column_number, s.column_name::name)
        where s.tracking_id = tracking.id and s.table_oid = relation and s.column_name = any (layout.omitted || layout.redacted)
    ) then
        insert into rowcast.later_secrets (tracking_id, column_name, table_oid, column_number, treatment, reason)
        select tracking.id, c.name, relation::oid, c.number, c.treatment, c.reason
        from rowcast.classify_columns(tracking, relation) c where c.treatment <> 'shown'
        except select s.* from rowcast.later_secrets s where s.tracking_id = tracking.id;
    end if;
end
$$;
