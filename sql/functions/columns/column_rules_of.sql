-- column_rules_of(tracking_id) -> column_rules
-- The tracking's column rules, or null if it has none. They are current whatever the transaction's snapshot.
create or replace function rowcast.column_rules_of(tracking_id integer) returns rowcast.column_rules
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
declare
    stored jsonb;
begin
    if to_regproc('rowcast.column_rules_' || tracking_id) is null then
        return null;
    end if;
    execute format('select rowcast.column_rules_%s()', tracking_id) into stored;
    return jsonb_populate_record(null::rowcast.column_rules, stored);
end
$$;
