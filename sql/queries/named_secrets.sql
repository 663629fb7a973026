-- name: select
select name, rowcast.format_time(updated_at) as updated_at
from rowcast.secrets where store_id = %(store_id)s order by name;

-- name: value
select value from rowcast.secrets where store_id = %(store_id)s and name = %(name)s;

-- name: put
insert into rowcast.secrets (store_id, name, value) values (%(store_id)s, %(name)s, %(value)s)
on conflict (store_id, name) do update set value = excluded.value, updated_at = now()
returning name, rowcast.format_time(updated_at) as updated_at;

-- name: delete
delete from rowcast.secrets where store_id = %(store_id)s and name = %(name)s returning name;
