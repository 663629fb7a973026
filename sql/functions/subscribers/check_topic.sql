-- check_topic(pattern, argument) -> void
-- Refuses a topic pattern that could never match.
create or replace function rowcast.check_topic(pattern text, argument text) returns void
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    if octet_length(pattern) > 200 then
        perform rowcast.refuse(argument, 'A topic is at most 200 characters long');
    elsif pattern is null or pattern collate "C" !~ '^(\*|([a-z0-9_]+|\*)\.([a-z0-9_]+|\*))$' then
        perform rowcast.refuse(argument, format('The topic %L could never match', pattern),
            'A topic is <resource>.<verb> in lower case, and * stands for a whole segment: order.*, *.created or *.');
    elsif pattern = '*.snapshot' then
        perform rowcast.refuse(argument, 'The topic ''*.snapshot'' could never match',
            'Snapshots match only by their exact name, such as order.snapshot.');
    end if;
end
$$;
