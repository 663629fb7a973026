-- Tracked tables' functions are generated from a template, which an upgrade may have changed.
select rowcast.compile_capture(t, relation)
from rowcast.trackings t, rowcast.tracked_relation(t.id) relation
where relation is not null;
