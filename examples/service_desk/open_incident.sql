-- A function may run twice for one alert, so the alert's id is unique.
insert into desk.incidents (alert_id, title, severity) values (%(alert_id)s, %(title)s, %(severity)s)
on conflict (alert_id) do nothing
