-- name: plan
-- With thousands of stores the estimates pass the threshold for JIT, which takes longer than the query.
select set_config('jit', 'off', true);

-- name: stores
-- Costs two index probes for each subscriber, however long its queue is. Only the listed stores' dead letters
-- are counted, and only the head of the inbox is read, since it has no index by store.
with subscribers as materialized (
    select s.store_id,
           count(*) filter (where s.enabled and state.failure_count > 0 and s.deleted_at is null) as failing,
           count(*) filter (where s.disabled_reason is not null and s.deleted_at is null) as disabled,
           min((select next_attempt_at from rowcast.pending_deliveries
                where s.enabled and s.deleted_at is null and subscriber_id = s.id
                order by next_attempt_at limit 1)) as due_since,
           bool_or((select true from rowcast.finished_deliveries
                    where subscriber_id = s.id and status = 'failed' and replaced_by is null and dismissed_at is null
                    order by subscriber_id, id limit 1)) as has_dead_letters
    from rowcast.subscribers s
    join rowcast.subscriber_states state on state.subscriber_id = s.id
    group by s.store_id
), unmatched as materialized (
    select store_id, min(occurred_at) as since
    from (select store_id, occurred_at from rowcast.inbox order by position limit %(inbox_rows)s) head
    group by store_id
), lookups as materialized (
    select l.store_id, l.failure_count > 0 as is_failing, head.occurred_at as since
    from rowcast.lookup_states l, lateral (
        select occurred_at from rowcast.lookup_queue where store_id = l.store_id order by position limit 1) head
), judged as materialized (
    select store.id, store.name, store.mode, facts.*, coalesce(s.has_dead_letters, false) as has_dead_letters,
           case when facts.failing + facts.disabled > 0 or facts.lookup_failing then 'failing'
                when facts.behind_seconds > %(behind_seconds)s then 'behind'
                else 'ok' end as state
    from rowcast.stores store
    left join subscribers s on s.store_id = store.id
    left join unmatched on unmatched.store_id = store.id
    left join lookups on lookups.store_id = store.id
    cross join lateral (
        select coalesce(s.failing, 0) as failing, coalesce(s.disabled, 0) as disabled,
               coalesce(lookups.is_failing, false) as lookup_failing,
               floor(greatest(extract(epoch from now() - least(s.due_since, unmatched.since, lookups.since)), 0))::bigint
                   as behind_seconds) facts
    where store.id <> rowcast.operators_store() and store.id not in (select store_id from rowcast.store_deletions)
      and (strpos(lower(store.id collate "default"), lower(%(search)s)) > 0 or strpos(lower(store.name), lower(%(search)s)) > 0)
), listed as (
    select *, row_number() over (
        order by state <> 'failing', state <> 'behind', case when state <> 'ok' then behind_seconds end desc,
                 not has_dead_letters, id) as place
    from judged
    where %(state)s::text is null or state = %(state)s
    order by place limit %(limit)s
)
select json_build_object(
    'stores', (
        select coalesce(json_agg(json_build_object(
            'id', id, 'name', name, 'mode', mode, 'state', state, 'failingSubscribers', failing,
            'disabledSubscribers', disabled, 'lookupFailing', lookup_failing, 'behindSeconds', behind_seconds,
            'deadLetters', (
                select count(*) from (
                    select from rowcast.subscribers s, lateral (
                        select from rowcast.finished_deliveries
                        where subscriber_id = s.id and status = 'failed' and replaced_by is null
                          and dismissed_at is null
                        order by subscriber_id, id limit %(most)s) dead
                    where listed.has_dead_letters and s.store_id = listed.id
                    limit %(most)s) counted)
        ) order by place), '[]')
        from listed),
    'counts', json_build_object(
        'failing', count(*) filter (where state = 'failing'),
        'behind', count(*) filter (where state = 'behind'),
        'ok', count(*) filter (where state = 'ok')))::text
from judged;
