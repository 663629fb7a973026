-- name: add_note
insert into rowcast.resource_notes (id, store_id, resource, resource_id, text, actor, event_id)
values (%(id)s, %(store_id)s, %(resource)s, %(resource_id)s, %(text)s, rowcast.current_actor(), %(event_id)s)

-- name: take_turn_at_tags
-- Two runs that each remove what the other adds could otherwise deadlock, or leave both tags.
select pg_advisory_xact_lock(1919907684, hashtext(concat(%(store_id)s::text, %(resource)s::text, %(resource_id)s::text)))

-- name: remove_tags
delete from rowcast.resource_tags
where store_id = %(store_id)s and resource = %(resource)s and tag = any (%(tags)s)
  and coalesce(hashtextextended(resource_id, 0), 0) = coalesce(hashtextextended(%(resource_id)s, 0), 0)

-- name: add_tags
insert into rowcast.resource_tags (id, store_id, resource, resource_id, tag, actor, event_id)
select rowcast.new_id(), %(store_id)s, %(resource)s, %(resource_id)s, tag, rowcast.current_actor(), %(event_id)s
from unnest(%(tags)s::text[]) tag
on conflict do nothing

-- name: notes
select id, text, actor, event_id, rowcast.format_time(created_at) as created_at
from rowcast.resource_notes
where store_id = %(store_id)s and resource = %(resource)s
  and left(resource_id, 200) = left(%(resource_id)s, 200) and resource_id = %(resource_id)s
order by id desc limit %(limit)s

-- name: tags
select array(
    select tag from rowcast.resource_tags
    where store_id = %(store_id)s and resource = %(resource)s
      and left(resource_id, 200) = left(%(resource_id)s, 200) and resource_id = %(resource_id)s
    order by tag limit %(limit)s)
