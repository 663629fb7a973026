-- What flows attach to resources. A flow is a row of `subscribers`, and a run is a delivery.

create table rowcast.resource_notes (
    id text collate "C" primary key,
    store_id text collate "C" not null,
    resource text collate "C" not null,
    -- Null if the event had no key.
    resource_id text collate "C",
    text text not null,
    actor text not null,
    event_id text collate "C" not null,
    created_at timestamptz not null default now()
);
-- Keys are cut, as in the log. Compare the whole key as well.
create index resource_notes_by_resource on rowcast.resource_notes (store_id, resource, left(resource_id, 200), id);

create table rowcast.resource_tags (
    id text collate "C" primary key,
    store_id text collate "C" not null,
    resource text collate "C" not null,
    resource_id text collate "C",
    tag text collate "C" not null,
    actor text not null,
    event_id text collate "C" not null,
    created_at timestamptz not null default now()
);
create index resource_tags_by_resource on rowcast.resource_tags (store_id, resource, left(resource_id, 200));
-- The key is hashed, so that it can be of any length, or null.
create unique index resource_tags_once on rowcast.resource_tags
    (store_id, resource, tag, coalesce(hashtextextended(resource_id, 0), 0));

-- Runs in a wait that has `cancelOn`, by their resource. No other delivery has an entry.
create index pending_deliveries_watching on rowcast.pending_deliveries (((progress #>> '{wait,watch}') collate "C"))
    where progress #>> '{wait,watch}' is not null;
