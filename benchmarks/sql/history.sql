-- name: fill_log
-- Ten events to a transaction. Half are by one login, and the rest by 500 users. A gap in time precedes every thousandth.
insert into rowcast.event_log (
    id, transaction_id, occurred_at, store_id, type, resource, resource_id, actor, data, changed, previous, table_name, truncated)
select %(stem)s || lpad(n::text, 16, '0'), (n / 10)::text::xid8, %(start)s + (n + n / 1000) * %(step)s, 'default',
       'order.updated', 'order', lpad((n / 5)::text, 9, '0'),
       case n / 10 %% 2 when 0 then 'app' else 'user:' || n / 10 %% 1000 end,
       '{"id": ' || n / 5 || ', "status": "paid", "total": 120.50}', '{status}', '{"status": "new"}', 'bench.orders', false
from generate_series(1, %(count)s) n

-- name: count_types
insert into rowcast.event_types select store_id, type, count(*), 0, max(id), now() from rowcast.event_log group by 1, 2

-- name: drop_search_indexes
drop index rowcast.event_log_by_actor, rowcast.event_log_by_transaction, rowcast.event_log_by_hour

-- name: stop_wanting_indexes
-- Otherwise a worker would build them again.
create or replace view rowcast.background_indexes as
select ''::text as name, ''::text as table_name, ''::text as definition, ''::text as purpose, true as is_ready

-- name: indexes_are_ready
select bool_and(is_ready) from rowcast.background_indexes

-- name: remove_context_support
do $$
declare
    definition constant text := (
        select pg_get_functiondef(tgfoid) from pg_trigger where tgrelid = 'bench.orders'::regclass limit 1);
    without constant text := regexp_replace(
        definition, ' context text;|context := [^;]*;|, context(?=\))|,\s*current_setting\(''rowcast.context'', true\)', '', 'g');
begin
    assert definition ~ 'context' and without !~ 'context';
    execute without;
end
$$

-- name: count_events
select (select count(*) from rowcast.inbox) + (select count(*) from rowcast.event_log where type = 'order.created')
