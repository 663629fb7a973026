-- gather_in_order(first_ids, size, max_events, coalesce_ms) -> text[]
-- Takes deliveries that are first in their resource's line, and gives up to `size` deliveries to claim for them.
-- It walks each line from the front, merging updates, until it has a batch or meets one that must wait.
create or replace function rowcast.gather_in_order(
    first_ids text[], size integer, max_events integer, coalesce_ms integer
) returns text[]
language plpgsql set search_path = pg_catalog, pg_temp
-- A queue's statistics are always stale, so the plans are pinned to its index.
set enable_seqscan = off set enable_bitmapscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    -- This bounds the time of a claim, and of saving an outcome for all that were merged.
    most_merged constant integer := 10000;
    living constant bigint[] := array(select id from rowcast.dispatchers);
    gathered text[] := '{}';
    merged_count integer := 0;
    head record;
    d record;
    room integer;
    updates text[];
    update_type text;
    merges_until timestamptz;
begin
    for head in
        select p.id, p.subscriber_id, p.ordering_key, p.event_id, p.out_of_order, p.can_merge, p.batch_limit
        from unnest(first_ids) given (id), lateral (select * from rowcast.pending_deliveries where id = given.id offset 0) p
    loop
        room := least(max_events, head.batch_limit, size - cardinality(gathered));
        exit when room <= 0 or merged_count >= most_merged;
        if head.ordering_key is null or head.out_of_order or (room = 1 and not head.can_merge) then
            gathered := gathered || head.id;
            continue;
        end if;

        updates := null;
        for d in
            select p.id, p.event_type, p.created_at, p.can_merge and coalesce_ms is not null as can_merge,
                   p.out_of_order or p.next_attempt_at > now() or p.claimed_by = any (living) as must_wait
            from rowcast.pending_deliveries p
            where p.subscriber_id = head.subscriber_id and p.ordering_key = head.ordering_key
            order by p.event_id for no key update
        loop
            if updates is not null then
                if d.can_merge and d.event_type = update_type and d.created_at <= merges_until
                    and cardinality(updates) < most_merged
                then
                    updates := updates || d.id;
                    merged_count := merged_count + 1;
                    continue;
                end if;
                gathered := gathered || rowcast.merge_deliveries(updates);
                updates := null;
            end if;

            exit when room = 0 or d.must_wait or merged_count >= most_merged;
            room := room - 1;
            if d.can_merge then
                updates := array[d.id];
                update_type := d.event_type;
                merges_until := d.created_at + coalesce_ms * interval '1 ms';
            else
                gathered := gathered || d.id;
            end if;
        end loop;
        if updates is not null then
            gathered := gathered || rowcast.merge_deliveries(updates);
        end if;
    end loop;
    return gathered;
end
$$;
