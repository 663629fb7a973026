-- Lets a person put a dead letter aside without retrying it. Adding a column that has no default changes only the catalog.

alter table rowcast.finished_deliveries add column dismissed_at timestamptz;
