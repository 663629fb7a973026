-- resource_for(relation, wanted, tracking_id) -> text
-- The resource of a table: the one wanted, or else its name in snake_case if that is usable and free.
create or replace function rowcast.resource_for(relation regclass, wanted text, tracking_id integer) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp as $$
declare
    derived constant text := rowcast.default_resource(relation);
    ask constant text := format('Name it yourself: select rowcast.track(%L, resource => ''...'')', relation);
    holder regclass;
begin
    if wanted is not null then
        if length(wanted) > 150 or wanted collate "C" !~ '^[a-z0-9_]+$' then
            perform rowcast.refuse('resource', format('%L can''t be a resource', left(wanted, 150)),
                'Use up to 150 lower-case letters, digits and underscores, such as order_item.');
        elsif wanted in ('subscription', 'flow') then
            raise warning 'Rowcast records %.* events of its own, and subscribers to these will get both kinds', wanted;
        end if;
        return wanted;
    end if;

    if derived is null then
        perform rowcast.refuse('resource', format('No resource can be derived from the name %s', relation), ask);
    elsif derived in ('subscription', 'flow') then
        perform rowcast.refuse('resource',
            format('%s needs another resource than %s, which Rowcast''s own events use', relation, derived), ask);
    end if;
    select other into holder from rowcast.trackings t, rowcast.tracked_relation(t.id) other
    where t.resource = derived and other <> relation
      and not exists (select from rowcast.trackings own where own.id = tracking_id and own.resource = derived);
    if found then
        perform rowcast.refuse('resource',
            format('%s would get the resource %s, which %s has already', relation, derived, holder),
            ask || '. Tables may share a resource that is named outright.');
    end if;
    return derived;
end
$$;
