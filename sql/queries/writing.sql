-- name: set_actor
select rowcast.set_actor(%(actor)s, %(name)s)

-- name: set_context
select rowcast.set_context(%(context)s::jsonb)

-- name: set_store
select rowcast.set_store(%(store)s)

-- name: act_as_function
-- Attributes a transaction on any connection to a function. A store that the transaction has already named is
-- kept, and with `keeps_actor` so is an actor. The first column is the transaction's id, the first time only.
select case when current_setting('rowcast.depth', true) is distinct from %(depth)s and not pg_is_in_recovery()
            then pg_current_xact_id()::text end,
       case when not %(keeps_actor)s or coalesce(current_setting('rowcast.actor', true), '') = ''
            then rowcast.set_actor(%(actor)s, %(name)s) end,
       set_config('rowcast.depth', %(depth)s, true),
       rowcast.set_store(coalesce(nullif(current_setting('rowcast.store', true), ''), %(store)s))

-- name: begin_function
-- Opens the transaction that a function is given.
select rowcast.set_actor(%(actor)s, %(name)s), set_config('rowcast.depth', %(depth)s, true),
       rowcast.set_store(%(store)s), rowcast.add_to_chain(%(chain_id)s)

-- name: emit
select rowcast.emit(%(type)s, %(data)s::jsonb, resource_id => %(resource_id)s, store => %(store)s)

-- name: publish
select rowcast.publish(
    %(topic)s, %(type)s, %(payload)s::jsonb, deduplication_key => %(deduplication_key)s,
    resource_id => %(resource_id)s, store => %(store)s)
