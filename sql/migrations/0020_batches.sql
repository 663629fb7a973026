-- Lets a subscription send several events in one request, and merge a resource's updates into one.

alter table rowcast.subscribers
    -- {maxEvents, maxWaitMs}
    add column batch jsonb,
    add column coalesce_ms integer;

alter table rowcast.pending_deliveries
    -- The largest batch that it may join. It is set when a batch that it was in has been split.
    add column batch_limit smallint,
    -- An update that waits for later ones to merge with. Its first claim ends that.
    add column can_merge boolean not null default false,
    -- The delivery that is sent in this one's place. This one is never due, and ends when that one does.
    add column merged_into text collate "C",
    -- For the delivery that is sent: those merged into it.
    add column merged_ids text[],
    -- Those of their events that add to its diff: the first to change each field, and the first that was cut.
    add column merged_event_ids text[];

alter table rowcast.finished_deliveries
    add column merged_into text collate "C",
    add column merged_ids text[],
    add column merged_event_ids text[];

-- A batch's other events, by which `erase` finds its echo.
alter table rowcast.echoes add column other_event_ids text[] not null default '{}';
