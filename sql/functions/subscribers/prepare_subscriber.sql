-- prepare_subscriber() -> trigger
-- Keeps a subscriber's bookkeeping right, whichever face writes the row.
create or replace function rowcast.prepare_subscriber() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    bookkeeping constant text[] :=
        '{start_snapshot, start_transaction_id, missed_after, from_sql, revision, updated_at}';
    paused constant boolean := tg_op = 'UPDATE' and old.enabled and not new.enabled and new.deleted_at is null;
    resumed constant boolean := tg_op = 'UPDATE' and new.enabled and not old.enabled;
begin
    if new.secrets_revision <> old.secrets_revision then
        return new;
    end if;

    if new.deleted_at is not null then
        new.enabled := false;
        new.url := case when new.url is not null then '' end;
        new.headers := '{}';
        new.secret := '';
        new.previous_secret := null;
        new.bearer := null;
        new.requests := null;
        new.oauth2 := null;
        new.client_certificate := null;
        new.ca_certificate := null;
        new.actions := null;
        new.filter := null;
        delete from rowcast.ended_periods where subscriber_id = new.id;
    end if;

    -- A pause ends a period. Events that committed in it, but are not matched yet, still get their deliveries.
    -- Catching up later starts from the same snapshot, so each event belongs to one side of the pause.
    if paused then
        insert into rowcast.ended_periods (subscriber_id, start_snapshot, start_transaction_id, missed_after)
        values (new.id, old.start_snapshot, old.start_transaction_id, old.missed_after)
        returning end_snapshot, end_transaction_id, (select last_id from rowcast.log_head)
        into new.start_snapshot, new.start_transaction_id, new.missed_after;
    elsif tg_op = 'INSERT' or (resumed and new.missed_after is null) then
        new.start_snapshot := pg_current_snapshot();
        new.start_transaction_id := pg_current_xact_id();
    end if;

    -- While an earlier period is being caught up, later events go the same way, so that they stay in order.
    if new.missed_after is null and (not new.enabled or (resumed and exists (
        select from rowcast.ended_periods where subscriber_id = new.id and missed_after is not null))
    ) then
        new.missed_after := (select last_id from rowcast.log_head);
    end if;
    if resumed then
        new.disabled_reason := null;
    end if;

    if tg_op = 'UPDATE' and to_jsonb(new) - bookkeeping <> to_jsonb(old) - bookkeeping then
        new.revision := old.revision + 1;
        new.updated_at := now();
    end if;
    return new;
end
$$;
