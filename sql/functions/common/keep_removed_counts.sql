-- keep_removed_counts() -> trigger
-- Adds a removed subscriber's counts to those kept for the metrics' totals.
create or replace function rowcast.keep_removed_counts() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    insert into rowcast.removed_subscriber_counts as kept (delivered_count, failed_attempt_count, dead_letter_count)
    values (old.delivered_count, old.failed_attempt_count, old.dead_letter_count)
    on conflict (only_row) do update
    set delivered_count = kept.delivered_count + excluded.delivered_count,
        failed_attempt_count = kept.failed_attempt_count + excluded.failed_attempt_count,
        dead_letter_count = kept.dead_letter_count + excluded.dead_letter_count;
    return null;
end
$$;
