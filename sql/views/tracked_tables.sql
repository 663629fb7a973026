-- Every tracked table and its options, with columns named as they were when it was tracked.
-- `visible` and `withheld` go by present names: the columns whose values events show, and those that are hidden
-- although no option names them.
create or replace view rowcast.tracked_tables as
select * from rowcast.describe_tracked_tables();

-- Release 1.0's view called this. A migration could drop it only along with the view, on which users' views may depend.
drop function if exists rowcast.list_tracked_tables();
