-- Tracked tables' functions are generated from a template, which an upgrade may have changed.
lock table rowcast.trackings in exclusive mode;
select rowcast.recover_trackings();
-- Only release 1.0's functions lack a call of planned_unmarked. A later tracking that has lost its rules must not
-- be given new ones from the table as it stands, as it may have had an allow-list.
select rowcast.upgrade_column_rules(t, rowcast.tracked_relation(t.id))
from rowcast.trackings t join pg_proc p on p.oid = to_regproc('rowcast.capture_' || t.id)
where to_regproc('rowcast.column_rules_' || t.id) is null and strpos(p.prosrc, 'rowcast.planned_unmarked') = 0;
select rowcast.refresh_captures();
