-- The queries of log_reading.sql, for the public log. That file says why they use `between`.

-- name: types
select type, last_event_id, null as last_resource, false as any_resource
from rowcast.public_event_types where store_id = %(store_id)s;

-- name: expired_through
select public_expired_through from rowcast.stores where id = %(store_id)s;

-- name: by_type
select rowcast.public_event_json(e)
from rowcast.public_events e
where e.id = any (array(
    select page.id
    from unnest(%(types)s::text[]) wanted (type), lateral (
        (select id from rowcast.public_events
         where %(oldest_first)s and store_id = %(store_id)s and id > %(after)s and not is_test
           and type between wanted.type and wanted.type
         order by type, id limit %(limit)s)
        union all
        (select id from rowcast.public_events
         where not %(oldest_first)s and store_id = %(store_id)s and id < %(before)s and not is_test
           and type between wanted.type and wanted.type
         order by type desc, id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
));

-- name: by_resource
select rowcast.public_event_json(e)
from rowcast.public_events e
where e.id = any (array(
    select page.id
    from left(%(resource_id)s, 200) key, lateral (
        (select id from rowcast.public_events
         where %(oldest_first)s and store_id = %(store_id)s and id > %(after)s and not is_test
           and resource_id is not null and left(resource_id, 200) between key and key
         order by left(resource_id, 200), id limit %(limit)s)
        union all
        (select id from rowcast.public_events
         where not %(oldest_first)s and store_id = %(store_id)s and id < %(before)s and not is_test
           and resource_id is not null and left(resource_id, 200) between key and key
         order by left(resource_id, 200) desc, id desc limit %(limit)s)
    ) page
    order by case when %(oldest_first)s then page.id end, page.id desc limit %(limit)s
));

-- name: by_id
select rowcast.public_event_json(e) from rowcast.public_events e where id = %(id)s and store_id = %(store_id)s;
