-- name: select
select id, name, rowcast.store_source(id, source) as source, mode
from rowcast.stores
where %(id)s::text is null or id = %(id)s
order by id;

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
