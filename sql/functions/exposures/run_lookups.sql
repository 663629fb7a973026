-- run_lookups(requests, budget_seconds) -> rows of (seconds, error, documents, cut)
-- Runs lookups in order, and gives a row for each that it reached. It starts on no further store once the budget is spent,
-- and ends at the caller's statement_timeout. A failure is its request's alone.
--   requests  [{store_id, lookup, key, fields, by_store, resource_ids}], each store's together
--   documents, cut  what read_view gave
create or replace function rowcast.run_lookups(requests json, budget_seconds float8)
returns table (seconds float8, error text, documents text[], cut boolean[])
language plpgsql stable as $$
declare
    request record;
    last_store_id text;
    began timestamptz;
    is_out_of_time boolean := false;
begin
    for request in select * from json_to_recordset(requests) r (
        store_id text, lookup text, key text[], fields text[], by_store boolean, resource_ids text[])
    loop
        began := clock_timestamp();
        exit when request.store_id <> last_store_id and began > statement_timestamp() + make_interval(secs => budget_seconds);
        last_store_id := request.store_id;
        error := null;
        begin
            select array_agg(v.document), array_agg(v.is_cut) into documents, cut
            from rowcast.read_view(request.lookup::regclass, request.key, request.fields,
                                   case when request.by_store then request.store_id end, request.resource_ids) v;
        exception
            when query_canceled then
                error := 'It ran out of time.';
                is_out_of_time := true;
            when cardinality_violation then
                error := 'The view, or a subquery in it, gave more than one row for a key.';
            when syntax_error_or_access_rule_violation or object_not_in_prerequisite_state or invalid_transaction_state then
                error := rowcast.as_unicode(format('%s (SQLSTATE %s).', sqlerrm, sqlstate));
            when others or assert_failure then
                -- Any other message may quote a row's values.
                error := format('It failed with SQLSTATE %s.', sqlstate);
        end;
        seconds := extract(epoch from clock_timestamp() - began);
        return next;
        exit when is_out_of_time;
    end loop;
end
$$;
