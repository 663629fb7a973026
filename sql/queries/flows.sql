-- name: select
select s.id, s.edit_count, s.name, s.topics, s.filter, s.bus_topic, s.actions, s.enabled, s.disabled_reason, s.secret,
       rowcast.format_time(s.created_at) as created_at, rowcast.format_time(s.updated_at) as updated_at,
       rowcast.format_time(state.last_delivery_at) as last_run_at, state.last_error
from rowcast.subscribers s
join rowcast.subscriber_states state on state.subscriber_id = s.id
where s.store_id = %(store_id)s and s.kind = 'flow' and s.deleted_at is null
  and (%(id)s::text is null or s.id = %(id)s)
order by s.created_at, s.id

-- name: insert
insert into rowcast.subscribers (id, kind, store_id, name, topics, filter, bus_topic, actions, enabled, secret)
values (%(id)s, 'flow', %(store_id)s, %(name)s, %(topics)s, %(filter)s, %(bus_topic)s, %(actions)s, %(enabled)s, %(secret)s)

-- name: update
update rowcast.subscribers
set name = %(name)s, topics = %(topics)s, filter = %(filter)s, bus_topic = %(bus_topic)s, actions = %(actions)s,
    enabled = %(enabled)s, missed_after = case when not %(skips_missed)s then missed_after end,
    edit_count = edit_count + 1
where id = %(id)s

-- name: forget_bearers
with dead as (
    update rowcast.finished_deliveries set progress = progress - 'bearers'
    where subscriber_id = %(id)s and status = 'failed' and progress ? 'bearers'
)
update rowcast.pending_deliveries
set progress = progress - 'bearers' || jsonb_build_object('version', (progress ->> 'version')::integer + 1)
where subscriber_id = %(id)s and progress ? 'bearers'
