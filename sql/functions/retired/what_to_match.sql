-- what_to_match() -> (inbox, log)
-- Only release 1.0 calls this. Being told that there is no work keeps such a process idle, and its API up,
-- until it is restarted.
create or replace function rowcast.what_to_match(out inbox boolean, out log boolean)
language sql immutable as 'select false, false';
