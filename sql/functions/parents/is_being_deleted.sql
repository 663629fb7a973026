-- is_being_deleted(deleter) -> boolean
-- Given a row's xmax, whether no committed transaction can have replaced that version of the row. Above read committed
-- none can, as this transaction would have failed on deleting the row.
create or replace function rowcast.is_being_deleted(deleter xid) returns boolean
language plpgsql stable strict as $$
declare
    own constant xid8 := pg_current_xact_id();
begin
    return deleter <> '0' and (
        current_setting('transaction_isolation') in ('repeatable read', 'serializable')
        or pg_xact_status((own::text::bigint + age(own::xid) - age(deleter))::text::xid8) = 'in progress');
end
$$;
