-- Tracked tables' functions are generated from a template, which an upgrade may have changed.
select rowcast.refresh_captures();
