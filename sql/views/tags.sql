-- The tags that resources have now, each with the flow and the event that added it.
create or replace view rowcast.tags as
select store_id, resource, resource_id, tag, actor, event_id, created_at from rowcast.resource_tags;
