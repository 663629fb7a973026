-- Gives events a context. Adding a column that has no default changes only the catalog.

-- The matcher takes its lock before it touches either table, so waiting for it first can't deadlock.
lock table rowcast.match_lock in exclusive mode;

-- A JSON object, kept as text like `data`. Null unless the transaction set one.
alter table rowcast.event_log add column context text;
-- The application's writes wait for this lock, so it is taken once any long reader of the log has finished.
alter table rowcast.inbox add column context text;
