create or replace trigger shorten_coalescing after update on rowcast.subscribers
for each row when (coalesce(new.coalesce_ms, 0) < old.coalesce_ms) execute function rowcast.shorten_coalescing();
