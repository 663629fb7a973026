-- The three queries named by_* give a page of the log between two ids, each through its own index.
-- Each holds an ascending and a descending branch, of which `oldest_first` leaves one to the planner.
-- Comparing whole rows keeps the planner off the primary key, where it would wade through other stores' events.

-- name: types
-- An alias keeps the resource of the event that it renames, which need not be the first half of its type.
select t.type, t.last_event_id,
       (select resource from rowcast.event_log where id = t.last_event_id) as last_resource,
       exists (select from rowcast.aliases a where a.type = t.type and a.topic like '*%%') as any_resource
from rowcast.event_types t
where t.store_id = %(store_id)s;

-- name: expired_through
select expired_through from rowcast.stores where id = %(store_id)s;

-- name: by_type
select rowcast.event_json(e)
from unnest(array(
    select page.id
    from unnest(%(types)s::text[]) wanted (type), lateral (
        (select id from rowcast.event_log
         where %(oldest_first)s
           and (store_id, type, id) > (%(store_id)s, wanted.type, %(after)s)
           and (store_id, type, id) < (%(store_id)s, wanted.type, %(before)s)
         order by store_id, type, id limit %(limit)s)
        union all
        (select id from rowcast.event_log
         where not %(oldest_first)s
           and (store_id, type, id) > (%(store_id)s, wanted.type, %(after)s)
           and (store_id, type, id) < (%(store_id)s, wanted.type, %(before)s)
         order by store_id desc, type desc, id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
)) found (id)
join rowcast.event_log e using (id);

-- name: by_resource
select rowcast.event_json(e)
from unnest(array(
    select page.id
    from unnest(%(resources)s::text[]) wanted (resource), lateral (
        (select id from rowcast.event_log
         where %(oldest_first)s and store_id = %(store_id)s and resource = wanted.resource
           and left(resource_id, 200) = left(%(resource_id)s, 200) and id > %(after)s and id < %(before)s
         order by id limit %(limit)s)
        union all
        (select id from rowcast.event_log
         where not %(oldest_first)s and store_id = %(store_id)s and resource = wanted.resource
           and left(resource_id, 200) = left(%(resource_id)s, 200) and id > %(after)s and id < %(before)s
         order by id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
)) found (id)
join rowcast.event_log e using (id);

-- name: by_bus_topic
select rowcast.event_json(e)
from unnest(array(
    (select id from rowcast.event_log
     where %(oldest_first)s and store_id = %(store_id)s and bus_topic = %(bus_topic)s
       and id > %(after)s and id < %(before)s
     order by id limit %(limit)s)
    union all
    (select id from rowcast.event_log
     where not %(oldest_first)s and store_id = %(store_id)s and bus_topic = %(bus_topic)s
       and id > %(after)s and id < %(before)s
     order by id desc limit %(limit)s)
)) found (id)
join rowcast.event_log e using (id);

-- name: by_id
select rowcast.event_json(e) from rowcast.event_log e where id = %(id)s and store_id = %(store_id)s;
