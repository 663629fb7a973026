-- reject_subscriber(id, revision, reason, missed_after) -> boolean
-- Disables a subscriber whose topics, filter or target the matcher can't use, unless it has been edited since.
-- Nothing after `missed_after` was matched for it, so mending it catches up from there.
-- It gives false if the row is locked, and the call must be made again.
create or replace function rowcast.reject_subscriber(id text, revision bigint, reason text, missed_after text)
returns boolean language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
    earliest rowcast.ended_periods;
begin
    perform from rowcast.subscribers s where s.id = $1 and s.revision = $2 for no key update skip locked;
    if not found then
        return not exists (select from rowcast.subscribers s where s.id = $1 and s.revision = $2);
    end if;
    perform rowcast.set_actor('system:rowcast');
    update rowcast.subscribers s set enabled = false, disabled_reason = reason where s.id = $1;

    -- Its ended periods, of which that update may have made one, can't be matched either. They join what it missed.
    select * into earliest from rowcast.ended_periods p where p.subscriber_id = $1 order by p.id limit 1;
    if found then
        update rowcast.subscribers s
        set start_snapshot = earliest.start_snapshot, start_transaction_id = earliest.start_transaction_id,
            missed_after = least(s.missed_after, $4, (
                select min(p.missed_after) from rowcast.ended_periods p where p.subscriber_id = $1))
        where s.id = $1;
        delete from rowcast.ended_periods p where p.subscriber_id = $1;
    end if;
    return true;
end
$$;
