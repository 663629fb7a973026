-- What `manage.py migrate` has applied from a Django project's code. It removes what leaves the code, and this is
-- how it tells those from tables, aliases and exposures that were set up in another way.
create table rowcast.django_declarations (
    kind text not null check (kind in ('table', 'alias', 'exposure')),
    name text not null,
    definition jsonb not null,
    primary key (kind, name)
);
