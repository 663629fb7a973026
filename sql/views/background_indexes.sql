-- Indexes on tables that may be too large for a migration to index. To add one, add a row here. `migrate` builds it
-- if its table is small, and otherwise a worker does, concurrently. Queries must work until `is_ready` is true.
-- To change one, give it a new name, and drop the old one in a migration.
create or replace view rowcast.background_indexes as
select w.name, w.table_name, w.definition, w.purpose, coalesce(i.indisvalid, false) as is_ready
from (values
    -- An always-true WHERE keeps an index from queries that don't compare that column (see "Query plans" in the docs).
    ('event_log_by_actor', 'event_log', '(store_id, actor collate "C", id) where actor is not null', 'searching by actor'),
    ('event_log_by_transaction', 'event_log', '(transaction_id, store_id, id) where transaction_id is not null',
     'searching by transaction, and undo'),
    -- Pages go by id, which need not follow the time. So each hour's events are kept in the order of their ids.
    -- A search may have to pass a whole hour's entries, which is quicker with a hash than with the store's name.
    ('event_log_by_hour', 'event_log',
     $$(hashtext(store_id), date_bin('1 hour', occurred_at, '2000-01-01 00:00+00'), id, occurred_at)
       where date_bin('1 hour', occurred_at, '2000-01-01 00:00+00') is not null$$,
     'searching by time'),
    ('finished_deliveries_unresolved', 'finished_deliveries',
     $$(subscriber_id, id) where subscriber_id is not null and status = 'failed'
       and replaced_by is null and dismissed_at is null$$, 'counting dead letters')
) w (name, table_name, definition, purpose)
left join pg_catalog.pg_index i on i.indexrelid = pg_catalog.to_regclass('rowcast.' || w.name);
