-- name: attribute
-- Each setting is written unless the transaction has given it a value of its own. The `given_` settings hold what
-- this statement wrote last, which tells the two apart. It calls no function of Rowcast's, so it runs on any database.
select case when coalesce(current_setting('rowcast.actor', true), '') in ('', current_setting('rowcast.given_actor', true))
            then set_config('rowcast.actor', set_config('rowcast.given_actor', %(actor)s, true), true)
                 || set_config('rowcast.actor_name', %(name)s, true) end,
       case when coalesce(current_setting('rowcast.context', true), '') in ('', current_setting('rowcast.given_context', true))
            then set_config('rowcast.context', set_config('rowcast.given_context', %(context)s, true), true) end,
       case when coalesce(current_setting('rowcast.store', true), '') in ('', current_setting('rowcast.given_store', true))
            then set_config('rowcast.store', set_config('rowcast.given_store', %(store)s, true), true) end
