-- save_run(run_id, read_version, progress, depth, run_events) -> boolean
-- Saves a run's progress, unless it has been saved since `read_version` or is no longer pending.
-- It gives whether the run's flow is enabled, or null if nothing was saved.
-- What the transaction writes from here on has the run's flow as its actor, and this depth.
--   run_events  [{type, data}], each recorded only if something in the store listens for it
create or replace function rowcast.save_run(
    run_id text, read_version integer, progress jsonb, depth integer, run_events jsonb
) returns boolean
language plpgsql set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    run record;
    event jsonb;
begin
    update rowcast.pending_deliveries p set progress = $3
    where p.id = run_id and coalesce((p.progress ->> 'version')::integer, 0) = read_version
    returning p.subscriber_id, p.store_id, p.event_id into run;
    if not found then
        return null;
    end if;
    perform rowcast.set_actor('flow:' || s.id, s.name), set_config('rowcast.depth', depth::text, true)
    from rowcast.subscribers s where s.id = run.subscriber_id;
    for event in select jsonb_array_elements(run_events) loop
        if rowcast.listens_for(run.store_id, event ->> 'type') then
            perform rowcast.append_event(run.store_id, event ->> 'type', run.subscriber_id, event -> 'data');
            perform rowcast.add_to_chain(coalesce(progress ->> 'chain_id', run.event_id));
        end if;
    end loop;
    return (select enabled from rowcast.subscribers where id = run.subscriber_id);
end
$$;
