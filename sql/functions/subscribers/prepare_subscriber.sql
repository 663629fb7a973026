-- prepare_subscriber() -> trigger
-- Keeps a subscriber's bookkeeping right, whichever face writes the row.
create or replace function rowcast.prepare_subscriber() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    bookkeeping constant text[] :=
        '{start_snapshot, start_transaction_id, missed_after, from_sql, revision, updated_at}';
    resumed constant boolean := tg_op = 'UPDATE' and new.enabled and not old.enabled;
begin
    if new.deleted_at is not null then
        new.enabled := false;
        new.url := case when new.url is not null then '' end;
        new.headers := '{}';
        new.secret := '';
        new.previous_secret := null;
        new.bearer := null;
        new.actions := null;
        new.filter := null;
    end if;

    if not new.enabled then
        -- Read without the match lock, so it may be a batch early. Catching up skips what has a delivery.
        new.missed_after := coalesce(new.missed_after, old.missed_after, (select last_id from rowcast.log_head));
    elsif resumed then
        new.disabled_reason := null;
    end if;

    if tg_op = 'INSERT' or (resumed and new.missed_after is null) then
        new.start_snapshot := pg_current_snapshot();
        new.start_transaction_id := pg_current_xact_id();
    end if;

    if tg_op = 'UPDATE' and to_jsonb(new) - bookkeeping <> to_jsonb(old) - bookkeeping then
        new.revision := old.revision + 1;
        new.updated_at := now();
    end if;
    return new;
end
$$;
