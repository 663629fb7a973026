-- note_gaps(transaction_ids) -> void
-- Remembers that events about tables' rows are being removed from these transactions, which `undo` then refuses.
create or replace function rowcast.note_gaps(transaction_ids xid8[]) returns void
language sql set search_path = pg_catalog, pg_temp as $$
    insert into rowcast.log_gaps (transaction_id, place)
    select distinct transaction_id, coalesce((select last_id from rowcast.log_head), '0')
    from unnest(transaction_ids) transaction_id where transaction_id is not null order by 1
    on conflict do nothing
$$;
