-- add_to_chain(chain_id, transaction_id) -> void
-- Notes that the events of this transaction belong to the chain.
create or replace function rowcast.add_to_chain(chain_id text, transaction_id xid8 default pg_current_xact_id())
returns void
language sql set search_path = pg_catalog, pg_temp as $$
    insert into rowcast.chain_transactions (transaction_id, chain_id) values ($2, $1)
    -- After a restore into another server, transaction ids are used again.
    on conflict (transaction_id) do update set chain_id = excluded.chain_id, created_at = now()
$$;
