-- note_later_secrets(tracking, relation, layout) -> void
-- Remembers the columns that the rule on names has caught since `track`, so that a rename can't let them out.
create or replace function rowcast.note_later_secrets(tracking rowcast.trackings, relation regclass, layout rowcast.layout)
returns void
language plpgsql as $$
declare
    unnoted text[];
begin
    -- Two serializable writers that both looked and both inserted could not both commit. A worker notes it for them.
    if not tracking.redacts_by_name or layout.redacted <@ tracking.redact
        or current_setting('transaction_isolation') = 'serializable'
    then
        return;
    end if;
    unnoted := array(
        select unnest(layout.redacted) except select unnest(tracking.redact) except
        select s.column_name from rowcast.later_secrets s where s.tracking_id = tracking.id and s.table_oid = relation);
    if unnoted <> '{}' then
        insert into rowcast.later_secrets (tracking_id, column_name, table_oid, column_number)
        select tracking.id, name, relation, array_position(rowcast.column_names(relation), name) from unnest(unnoted) name;
    end if;
end
$$;
