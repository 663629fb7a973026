-- name: select
select id, name, rowcast.store_source(id, source) as source, mode,
       id in (select store_id from rowcast.store_deletions) as deleting
from rowcast.stores
where (id = %(id)s or (%(id)s::text is null and id <> rowcast.operators_store()))
  and (strpos(lower(id collate "default"), lower(%(search)s)) > 0 or strpos(lower(name), lower(%(search)s)) > 0)
order by id <> %(search)s, id
limit %(limit)s;

-- name: for_envelopes
-- A store's first events can be sent before it has a row.
select id, coalesce(name, id) as name, rowcast.store_source(id, source) as source, coalesce(mode, 'live') as mode
from unnest(%(ids)s::text[]) wanted (id)
left join lateral (select name, source, mode from rowcast.stores s where s.id = wanted.id collate "C") s on true;

-- name: insert
insert into rowcast.stores (id, name, source, mode) values (%(id)s, %(name)s, %(source)s, %(mode)s)
on conflict do nothing
returning id;

-- name: update
update rowcast.stores
set name = coalesce(%(name)s, name),
    mode = coalesce(%(mode)s, mode),
    source = case when %(sets_source)s then %(source)s else source end
where id = %(id)s;
