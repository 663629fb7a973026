-- describe_tracked_tables() -> the rows of the view tracked_tables
-- This is a function so that readers of the view need no privilege on what it calls.
create or replace function rowcast.describe_tracked_tables() returns table (
    table_name text, relation regclass, resource text, key text[], key_is_primary boolean, exclude text[],
    redact text[], redacts_by_name boolean, ignore text[], store_column text, number_column text, name_column text,
    strict boolean, enabled boolean, tracked_at timestamptz, include text[], show text[], withheld text[],
    visible text[], store_via text
)
language sql stable security definer set search_path = pg_catalog, pg_temp set jit = off as $$
    select coalesce(r::text, t.table_name), r, t.resource, t.key, t.key_is_primary, t.exclude,
           case when t.redacts_by_name and r is not null then c.redacted else t.redact end,
           t.redacts_by_name, t.ignore, case when rules.store_via is not true then t.store_column end, t.number_column, t.name_column, t.strict,
           r is not null and not exists (select from rowcast.missing_triggers(t.id, r) where for_rows), t.tracked_at,
           rules.include, rules.show, c.withheld, case when r is not null then c.visible end,
           case when rules.store_via then t.store_column end
    -- A tracking that has lost its row is still in force.
    from (select * from rowcast.trackings union all select * from rowcast.lost_trackings()) t,
         rowcast.tracked_relation(t.id) r, rowcast.column_rules_of(t.id) rules, lateral (
        select coalesce(array_agg(name) filter (where treatment = 'redacted'), '{}') as redacted,
               coalesce(array_agg(name) filter (where reason in ('derived', 'kept', 'doubt')), '{}') as withheld,
               coalesce(array_agg(name) filter (where treatment = 'shown'), '{}') as visible
        from rowcast.classify_columns(t::rowcast.trackings, r)) c
    order by 1
$$;
