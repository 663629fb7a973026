-- Lets several replaced secrets sign, secrets be encrypted in place, and any subscription keep failed answers.

alter table rowcast.subscribers
    -- The secrets that were replaced before `previous_secret`: [{secret, until}], newest first. Kept by a trigger.
    add column earlier_secrets jsonb not null default '[]',
    -- Rises when Rowcast encrypts the row's secrets or drops expired ones. Such an update is not an edit.
    add column secrets_revision bigint not null default 0,
    add column keep_responses boolean not null default false;
