-- note_deleted_parent(keys, store) -> void
-- Leaves the store of a parent row that is gone where its children's triggers will find it.
create or replace function rowcast.note_deleted_parent(keys text[], store text) returns void
language plpgsql as $$
declare
    key text;
begin
    foreach key in array keys loop
        continue when key is null;
        -- A key can be too long for an index entry, and may be a hidden column's value.
        insert into rowcast.deleted_parents (key_hash, store_id) values (sha256(convert_to(key, 'SQL_ASCII')), store)
        on conflict (transaction_id, key_hash) do update set store_id = excluded.store_id;
    end loop;
end
$$;
