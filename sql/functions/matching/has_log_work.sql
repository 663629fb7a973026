-- has_log_work() -> boolean
-- Whether the matcher has parts of the log to go over again, for a replay or for catching up.
create or replace function rowcast.has_log_work() returns boolean
language plpgsql stable set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    return exists (select from rowcast.replays r where finished_at is null and not rowcast.awaits_lookups(r))
        or exists (select from rowcast.subscribers where enabled and missed_after is not null)
        or (exists (select from rowcast.ended_periods where missed_after is not null) and not rowcast.is_restored());
end
$$;
