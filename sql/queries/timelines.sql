-- name: key_columns
select rowcast.key_columns() -> %(resource)s::text

-- name: aliases
-- An alias has the resource of the event that it renames, and an id just after that one's.
select alias_of, type from rowcast.event_log
where store_id = %(store_id)s and resource = %(resource)s
  and left(resource_id, 200) between left(%(resource_id)s, 200) and left(%(resource_id)s, 200)
  and id > %(after)s and id < %(before)s and alias_of = any (%(ids)s)
order by left(resource_id, 200), id

-- name: key_changes
-- An update that changes a key is logged under the new one, and no index has the old one. So this looks through
-- the resource's next updates after each of two ids. log_reading.sql says why `between`.
select rowcast.event_json(e) from rowcast.event_log e
where e.id = any (array(
    select id from (
        (select id, changed, data, previous from rowcast.event_log
         where store_id = %(store_id)s and type between %(type)s and %(type)s and id > %(last_own_id)s
         order by type, id limit %(most)s)
        union all
        (select id, changed, data, previous from rowcast.event_log
         where store_id = %(store_id)s and type between %(type)s and %(type)s and id < %(before)s
         order by type desc, id desc limit %(most)s)
    ) updates
    where id > %(after)s and id < %(before)s and case when changed && %(key)s::text[] then (
        select case when count(*) = 1 then min(earlier ->> name) else jsonb_agg(earlier -> name order by n)::text end
        from unnest(%(key)s::text[]) with ordinality k (name, n), (select data::jsonb || previous::jsonb) old (earlier)
    ) end = %(resource_id)s
))

-- name: truncations
-- For each span in which a row existed, the TRUNCATE that ended it, or else the first that may have.
-- A TRUNCATE empties the table for every store, whichever its event went to.
select e.id, rowcast.format_time(e.occurred_at) as occurred_at, e.data <> '{}' as is_of_partition
from unnest(%(after_ids)s::text[], %(before_ids)s::text[], %(tables)s::text[]) span (after_id, before_id, table_name),
lateral (
    select e.id, e.occurred_at, e.data
    from rowcast.event_types kind join rowcast.event_log e on (e.store_id, e.type) = (kind.store_id, kind.type)
    where kind.type = %(resource)s::text || '.truncated' and e.id > span.after_id and e.id < span.before_id
      and e.alias_of is null and e.table_name is not null
      and (e.table_name = span.table_name or (select count(*) < 2 from rowcast.trackings where resource = %(resource)s))
    order by e.data <> '{}', e.id limit 1
) e
