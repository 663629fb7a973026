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

-- name: stores
select given.number, rowcast.usable_store(rowcast.parent_store(tracking, family, coalesce(t.*), false, null))
from {given} join {table} t on {match}, (
    select tracking, rowcast.family_of(tracking, $2::pg_catalog.regclass) as family
    from rowcast.tracking_of($2::pg_catalog.regclass) tracking offset 0) found

-- name: insert
insert into {name} ({columns}) overriding system value select {values} from {given} order by given.number

-- name: update
update {table} t set ({columns}) = row ({values}) from {given} where {match}

-- name: is_silent
-- Whether the update of a row has no event. The subquery sees the row as it was before the statement.
returning {part}, exists (
    select from {table} was, rowcast.row_json(coalesce(was.*), {layout}::rowcast.layout) old_form,
         rowcast.row_json(coalesce(t.*), {layout}::rowcast.layout) new_form,
         pg_catalog.array_remove(({layout}::rowcast.layout).ignored, ({layout}::rowcast.layout).store_column) ignored (names)
    where {match_was} and old_form.fields - ignored.names = new_form.fields - ignored.names)

-- name: delete
delete from {table} t using {given} where {match}

-- name: together
with {statements} {results}

-- name: result
select * from part_{part}

-- name: no_result
select where false
