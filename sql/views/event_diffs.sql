-- What coalescing reads of an event.
create or replace view rowcast.event_diffs as
select id, changed, previous, truncated from rowcast.event_log
union all
select id, changed, previous, truncated from rowcast.public_events;
