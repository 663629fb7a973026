-- Remembers which transactions the log holds only in part, so that `undo` never reverses half of one.

-- Transactions that have lost a table's event to an erasure, or with a store. A row without a transaction keeps a
-- deleted store's `expired_through`. A row is of no more use once retention has passed its `place` in the log.
create table rowcast.log_gaps (
    id bigint generated always as identity primary key,
    transaction_id xid8 unique,
    place text collate "C" not null
);
create index log_gaps_by_place on rowcast.log_gaps (place);
