-- by_type, by_resource and by_bus_topic each give the next page of the log through their own index: after one id
-- with `oldest_first`, and otherwise before another. The caller cuts the page at the far end of its range.
-- `x between a and a` with `order by x, id` is an order that only the intended index gives. With `x = a` the
-- planner may take the primary key instead, and wade through other stores' events.

-- name: pin_plans
-- The planner misjudges a range's size both ways: it then sorts all of it, or spends half a second compiling.
select set_config(name, 'off', true) from unnest('{enable_sort,enable_seqscan,enable_bitmapscan,jit}'::text[]) name;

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
from rowcast.event_log e
where e.id = any (array(
    select page.id
    from unnest(%(types)s::text[]) wanted (type), lateral (
        (select id from rowcast.event_log
         where %(oldest_first)s and store_id = %(store_id)s and id > %(after)s
           and type between wanted.type and wanted.type
         order by type, id limit %(limit)s)
        union all
        (select id from rowcast.event_log
         where not %(oldest_first)s and store_id = %(store_id)s and id < %(before)s
           and type between wanted.type and wanted.type
         order by type desc, id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
));

-- name: by_resource
select rowcast.event_json(e)
from rowcast.event_log e
where e.id = any (array(
    select page.id
    from unnest(%(resources)s::text[]) wanted (resource), left(%(resource_id)s, 200) key, lateral (
        (select id from rowcast.event_log
         where %(oldest_first)s and store_id = %(store_id)s and id > %(after)s
           and resource = wanted.resource and left(resource_id, 200) between key and key
         order by left(resource_id, 200), id limit %(limit)s)
        union all
        (select id from rowcast.event_log
         where not %(oldest_first)s and store_id = %(store_id)s and id < %(before)s
           and resource = wanted.resource and left(resource_id, 200) between key and key
         order by left(resource_id, 200) desc, id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
));

-- name: by_bus_topic
select rowcast.event_json(e)
from rowcast.event_log e
where e.id = any (array(
    select page.id
    from (
        (select id from rowcast.event_log
         where %(oldest_first)s and store_id = %(store_id)s and id > %(after)s
           and bus_topic between %(bus_topic)s and %(bus_topic)s
         order by bus_topic, id limit %(limit)s)
        union all
        (select id from rowcast.event_log
         where not %(oldest_first)s and store_id = %(store_id)s and id < %(before)s
           and bus_topic between %(bus_topic)s and %(bus_topic)s
         order by bus_topic desc, id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
));

-- name: by_id
select rowcast.event_json(e) from rowcast.event_log e where id = %(id)s and store_id = %(store_id)s;
