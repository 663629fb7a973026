-- What each level of `grant_access` opens: views, tables and functions, by name. `admin` includes the other two.
-- A function listed here must be SECURITY DEFINER, or use only what its level opens.
create or replace view rowcast.access_rules (level, name) as
select 'read', unnest(array[
    'events', 'deliveries', 'tracked_tables', 'describe_tracked_tables', 'history', 'state_at', 'table_faults',
    'notes', 'tags', 'rows_at',
    -- Called by rows_at, which runs as its caller.
    'recorded_rows', 'restorable_columns', 'restorable_json', 'json_form'])
union all
select 'emit', unnest(array['emit', 'publish'])
union all
select 'admin', unnest(array[
    'track', 'track_schema', 'untrack', 'mute', 'alias', 'unalias', 'expose', 'unexpose', 'subscribe', 'grant_access', 'revoke_access',
    'backfill_batch',
    -- Called by those above that run as their caller.
    'check_owner', 'refuse', 'save_tracking', 'save_tracked_schema', 'remove_tracking', 'stray_trigger_statements',
    'check_family', 'plan_backfill', 'snapshot_row', 'save_exposure', 'find_lookup']);
