-- code_to_read_settings() -> text
-- Part of a trigger function: applies the transaction's actor, context, store and mute, and leaves the fast path
-- with `insert_unguarded` set if the transaction has appended an event before. Most transactions have none of these
-- settings, so a single expression tests them all first.
create or replace function rowcast.code_to_read_settings() returns text
language sql immutable set search_path = pg_catalog, pg_temp as $generator$
    select rowcast.fill_template($code$
        if concat({{settings}}, current_setting('rowcast.appending', true)) <> '' then
            if concat({{settings}}) <> '' then
                if rowcast.is_muted() then
                    return new;
                end if;
                actor := rowcast.current_actor();
                actor_name := rowcast.current_actor_name();
                context := rowcast.current_context();
                depth := rowcast.current_depth();
                store_id := rowcast.usable_store(rowcast.current_store());
            end if;
            -- As in capture_row, only the transaction's first insert is made inside the exception block.
            insert_unguarded := current_setting('rowcast.appending', true) = 'on';
            exit fast_path when insert_unguarded;
        end if;$code$,
        jsonb_build_object(
            'settings', $$current_setting('rowcast.actor', true), current_setting('rowcast.store', true),
                  current_setting('request.jwt.claims', true), current_setting('rowcast.muted', true),
                  current_setting('rowcast.context', true)$$))
$generator$;
