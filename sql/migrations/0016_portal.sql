-- Subscriptions of a team's customers, and the tokens with which they manage them.

alter table rowcast.subscribers
    -- It matches public events and nothing else, and is treated as a stranger's. Fixed at creation.
    add column is_public boolean not null default false,
    -- Made with a portal token. The team's own tools never select such a subscription by its name or URL.
    add column from_portal boolean not null default false;

alter table rowcast.tokens
    -- These three are a portal link's.
    add column expires_at timestamptz,
    add column read_only boolean not null default false,
    add column actor text;
create index tokens_by_expiry on rowcast.tokens (expires_at) where expires_at is not null;

drop function if exists rowcast.subscribe(text, text[], text, text, text);
