-- The notes that flows and functions have attached to resources.
create or replace view rowcast.notes as
select id, store_id, resource, resource_id, text, actor, event_id, created_at from rowcast.resource_notes;
