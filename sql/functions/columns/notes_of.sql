-- notes_of(tracking_id, rules) -> rows of later_secrets
-- A tracking's notes: those in later_secrets, and those that a worker has copied into its rules. The copies outlast
-- the table's rows, and are current whatever the transaction's snapshot. It has no SET clause, so that callers inline it.
create or replace function rowcast.notes_of(tracking_id integer, rules rowcast.column_rules)
returns setof rowcast.later_secrets
language sql stable as $$
    select * from rowcast.later_secrets s where s.tracking_id = notes_of.tracking_id
    union all
    select * from unnest(rules.notes)
$$;
