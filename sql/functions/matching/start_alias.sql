-- start_alias() -> trigger
-- Marks the moment from which a new or mended alias or exposure applies.
create or replace function rowcast.start_alias() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if tg_op = 'INSERT' or (old.disabled_reason is not null and new.disabled_reason is null) then
        new.start_snapshot := pg_current_snapshot();
        new.start_transaction_id := pg_current_xact_id();
    end if;
    return new;
end
$$;
