-- name: delivery
select coalesce(s.store_id, case when s.kind = 'subscription' then rowcast.operators_store() end, d.store_id) as store_id,
       d.event_id, s.id as subscriber_id,
       to_jsonb(s.secret) || jsonb_path_query_array(rowcast.replaced_secrets(s), '$[*].secret') as secrets
from rowcast.deliveries d
join rowcast.subscribers s on s.id = coalesce(d.subscription_id, d.flow_id)
where d.id = %(id)s and s.deleted_at is null;

-- name: insert
insert into rowcast.echoes (store_id, delivery_id, event_id, other_event_ids, headers, body)
values (%(store_id)s, %(delivery_id)s, %(event_id)s, %(other_event_ids)s, %(headers)s, %(body)s);

-- name: trim
delete from rowcast.echoes
where store_id = %(store_id)s and position in (
    select position from rowcast.echoes
    where store_id = %(store_id)s and position <= (
        select position from rowcast.echoes where store_id = %(store_id)s
        order by position desc offset %(kept)s limit 1)
    for update skip locked);

-- name: select
select delivery_id, event_id, rowcast.format_time(received_at), headers, body
from rowcast.echoes where store_id = any (%(store_ids)s) order by position desc limit %(kept)s;
