-- name: set_actor
select rowcast.set_actor(%(actor)s, %(name)s)

-- name: set_store
select rowcast.set_store(%(store)s)

-- name: act_as_function
-- A store that the transaction has named already is kept, and with `keeps_actor` an actor too.
select case when not %(keeps_actor)s or coalesce(current_setting('rowcast.actor', true), '') = ''
            then rowcast.set_actor(%(actor)s, %(name)s) end,
       set_config('rowcast.depth', %(depth)s, true),
       rowcast.set_store(coalesce(nullif(current_setting('rowcast.store', true), ''), %(store)s))

-- name: emit
select rowcast.emit(%(type)s, %(data)s::jsonb, resource_id => %(resource_id)s, store => %(store)s)

-- name: publish
select rowcast.publish(
    %(topic)s, %(type)s, %(payload)s::jsonb, deduplication_key => %(deduplication_key)s,
    resource_id => %(resource_id)s, store => %(store)s)
