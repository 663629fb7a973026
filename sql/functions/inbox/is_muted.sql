-- is_muted() -> boolean
-- Whether this transaction called `mute`. It has no SET clause, so that callers inline it.
create or replace function rowcast.is_muted() returns boolean
language sql as $$
    select case when current_setting('rowcast.muted', true) <> ''
                then current_setting('rowcast.muted') = rowcast.mute_proof() else false end
$$;
