-- report_fault(tracking, state, outcome) -> void
-- Warns that a write could not be recorded, or fails the write if its table is strict. `outcome` says what became of
-- the event. The original error's message may quote the row, so only its SQLSTATE is passed on.
create or replace function rowcast.report_fault(tracking rowcast.trackings, state text, outcome text) returns void
language plpgsql as $$
declare
    problem constant text := format('Rowcast could not record a write to %s (SQLSTATE %s)', tracking.table_name, state);
begin
    if tracking."strict" then
        raise using errcode = state, message = problem, detail = 'The table is tracked with strict => true.';
    end if;
    raise warning using message = problem, detail = outcome, hint = 'Run `rowcast doctor`.';
end
$$;
