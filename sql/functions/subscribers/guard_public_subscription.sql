-- guard_public_subscription() -> trigger
-- Refuses an edit of a public subscription by a process of release 1.0, which would take it for an ordinary one and
-- skip its limits. Such an edit is known by leaving `edit_count` as it was.
create or replace function rowcast.guard_public_subscription() returns trigger
language plpgsql set search_path = pg_catalog, pg_temp as $$
begin
    perform rowcast.refuse('public', 'This subscription is public. Restart Rowcast on its new release to edit it');
    return null;
end
$$;
