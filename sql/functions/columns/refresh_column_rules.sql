-- refresh_column_rules(tracking, relation) -> void
-- Brings a tracking's rules and notes up to date with its table: with the new OID and column numbers that a restore
-- gives it, and with the columns that have been dropped. It copies the notes into the rules, and back if the notes
-- were lost. It does nothing that could reveal a column in doubt.
create or replace function rowcast.refresh_column_rules(tracking rowcast.trackings, relation regclass) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    names constant text[] := rowcast.column_names(relation);
    saved constant rowcast.column_rules := rowcast.column_rules_of(tracking.id);
    rules rowcast.column_rules := saved;
    marked constant text[] := rowcast.marked_columns(tracking);
    present constant text[] := rowcast.follow_marks(tracking.id, relation, names, marked);
begin
    insert into rowcast.later_secrets
    select * from unnest(saved.notes) except select * from rowcast.later_secrets s where s.tracking_id = tracking.id;
    rules.notes := rowcast.lasting_notes(tracking.id);
    -- A name that a hidden column has taken over must stop counting as visible, in case marks and notes are lost.
    rules.visible := array(
        select name from unnest(rules.visible) name
        where name not in (select c.name from rowcast.classify_columns(tracking, relation) c where c.treatment <> 'shown'));
    if not rowcast.can_identify_columns(tracking, saved, relation, names) then
        if not exists (select from rowcast.classify_columns(tracking, relation) where reason = 'doubt') then
            perform rowcast.start_notes(tracking.id);
        end if;
        if rules is distinct from saved then
            perform rowcast.save_column_rules(tracking.id, rules);
        end if;
        return;
    end if;

    rules.dropped := array(select tracked from unnest(marked, present) c (tracked, name) where name is null order by 1);
    if rules.table_oid <> relation then
        perform rowcast.start_notes(tracking.id);
        rules.table_oid := relation;
        rules.names_by_number := array(
            select case when name = any (present) then marked[array_position(present, name)]
                        when name = any (rules.visible) and name <> all (marked) then name end
            from unnest(names) with ordinality c (name, n) order by n);
    end if;
    update rowcast.later_secrets s set column_number = 0
    where s.tracking_id = tracking.id and s.column_number > 0
      and case when s.table_oid = relation then names[s.column_number] is null else saved.table_oid <> relation end;
    rules.notes := rowcast.lasting_notes(tracking.id);
    if rules is distinct from saved then
        perform rowcast.save_column_rules(tracking.id, rules);
    end if;
end
$$;
