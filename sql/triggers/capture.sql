-- Tracked tables' functions are generated from a template, which an upgrade may have changed.
lock table rowcast.trackings in exclusive mode;
select rowcast.refresh_captures();
