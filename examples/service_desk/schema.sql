-- The service desk's own tables. rowcast.toml says what is tracked.
create schema if not exists desk;

create table if not exists desk.incidents (
    id bigint generated always as identity primary key,
    number text generated always as ('INC-' || id::text) stored,
    title text not null,
    severity text not null default 'P3' check (severity in ('P1', 'P2', 'P3', 'P4')),
    status text not null default 'open' check (status in ('open', 'acknowledged', 'resolved')),
    -- The id of the alert that opened it, if one did.
    alert_id text unique
);

create table if not exists desk.changes (
    id bigint generated always as identity primary key,
    number text generated always as ('CHG-' || id::text) stored,
    title text not null,
    risk text not null default 'low' check (risk in ('low', 'high')),
    status text not null default 'proposed' check (status in ('proposed', 'approved', 'rejected', 'done'))
);
