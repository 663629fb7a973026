-- Who is logged in to the dashboard.

-- A login has no rights of its own: its token is looked up on every request.
create table rowcast.logins (
    -- SHA-256 of the cookie's value, or of a link's code.
    hash bytea primary key,
    -- A link is exchanged for a session, once.
    kind text not null check (kind in ('session', 'link')),
    token_id text collate "C" not null references rowcast.tokens on delete cascade,
    expires_at timestamptz not null
);

-- Kept here and not in memory, so that the limit holds across servers.
create table rowcast.login_guesses (
    client text collate "C" primary key,
    guess_count integer not null,
    expires_at timestamptz not null
);
