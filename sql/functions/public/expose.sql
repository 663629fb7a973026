-- expose(type, topic, fields, filter, key, lookup, description) -> void
-- Makes a public event, with only these fields, for each event that matches the topic and filter. Repeating it
-- replaces the declaration. It runs as its caller, whose search_path finds the view and who must be able to read it.
create or replace function rowcast.expose(
    type text, topic text, fields text[], filter text default null, key text default null, lookup text default null,
    description text default null
) returns void
language plpgsql as $$
begin
    perform rowcast.save_exposure(type, topic, fields, filter, key, rowcast.find_lookup(lookup), description);
end
$$;
