-- Every tracked table and its options, with columns named as they were when it was tracked.
create or replace view rowcast.tracked_tables as
select * from rowcast.list_tracked_tables();
