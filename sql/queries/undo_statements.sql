-- Templates for statements on users' tables. Names in braces are filled from the catalogs, and values are parameters.

-- name: given
-- A JSON array of [key, values] pairs, as rows with the table's own types.
(select number, {readers} from pg_catalog.jsonb_array_elements({parameter}::pg_catalog.jsonb) with ordinality pairs (pair, number) offset 0) given

-- name: lock_table
lock table {table} in {mode} mode

-- name: check_at_once
set constraints {constraints} immediate

-- name: read
select live.number, form.fields, form.inexact
from (select given.number, coalesce(t.*) as source from {given} join {table} t on {match} order by given.number for update of t) live,
     rowcast.recorded_form(live.source, $2::rowcast.layout) form

-- name: insert
insert into {name} ({columns}) overriding system value select {values} from {given} order by given.number

-- name: update
update {table} t set ({columns}) = row ({values}) from {given} where {match}

-- name: delete
delete from {table} t using {given} where {match}

-- name: together
with {statements} select
