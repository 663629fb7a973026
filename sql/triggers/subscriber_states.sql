create or replace trigger keep_removed_counts after delete on rowcast.subscriber_states
for each row execute function rowcast.keep_removed_counts();
