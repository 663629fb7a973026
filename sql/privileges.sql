-- Run last by every migration, once all that it covers exists.
select rowcast.apply_privileges();
