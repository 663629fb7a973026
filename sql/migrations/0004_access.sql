-- Who may call the API, and what its echo sink has received.

create table rowcast.tokens (
    id text collate "C" primary key,
    name text not null,
    -- Null for an operator token, which reaches every store.
    store_id text collate "C" references rowcast.stores,
    scopes text[] not null,
    -- SHA-256 of the token. With 256 random bits in it, a slow hash would add nothing.
    hash bytea not null unique,
    created_at timestamptz not null default now(),
    -- To the minute, so that reading does not turn into writing.
    last_used_at timestamptz,
    revoked_at timestamptz
);

-- A store's newest requests to the echo sink.
create table rowcast.echoes (
    position bigint generated always as identity,
    store_id text collate "C" not null,
    delivery_id text collate "C" not null,
    event_id text collate "C" not null,
    received_at timestamptz not null default now(),
    headers jsonb not null,
    body text not null,
    primary key (store_id, position)
);
