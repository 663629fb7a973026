-- wake_matcher() -> void
-- Only release 1.0 calls this, when a writer wakes its matcher. Without it, the first write after an upgrade would
-- end such a process, and its API with it.
create or replace function rowcast.wake_matcher() returns void
language sql immutable as '';
