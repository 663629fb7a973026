-- Allow-lists, and what Rowcast needs in order to leave out a column that it can't be sure of.
--
-- The types rowcast.trackings and rowcast.layout must keep their columns. Trigger functions hold literals of both,
-- so a write that is under way while a migration changes either would fail.

-- The table holds a note for every hidden column, with the values that classify_columns gives. A note whose
-- column_number is 0 applies by name alone. Each tracking also has one note with an empty column_name, by which
-- Rowcast can tell that its notes were lost or restored (see start_notes).
alter table rowcast.later_secrets
    add column treatment text not null default 'redacted',
    add column reason text not null default 'secret_name';

-- What a tracking knows about its table's columns. It is stored as the constant result of a generated function,
-- rowcast.column_rules_<id>, so that it survives a schema-only dump and the emptying of Rowcast's tables.
-- Columns have the names that they had when `track` was called.
create type rowcast.column_rules as (
    -- The options of these names. A null `include` means that there is no allow-list.
    include text[],
    show text[],
    -- Columns that the default redaction skips: those in `show`, and those that an earlier release recorded.
    not_secret text[],
    -- Columns whose values were recorded when `track` was called.
    visible text[],
    -- Columns that no option hides, but that stay hidden from one call of `track` to the next.
    kept_excluded text[],
    kept_redacted text[],
    -- The table, and its columns by number. A restore changes both, and a worker then brings them up to date.
    table_oid oid,
    names_by_number text[],
    -- Marked columns that are known to have been dropped, so that the loss of their marks is no cause for doubt.
    dropped text[],
    -- A worker's copy of the notes that nothing else could replace if later_secrets lost its rows.
    notes rowcast.later_secrets[],
    -- Passed by the triggers. Tracking ids repeat between databases, and this tells their triggers apart.
    trigger_argument text
);

drop function if exists rowcast.track(regclass, text, text[], text[], text[], text[], text, text, text, boolean);
drop function if exists rowcast.save_tracking(regclass, text, text[], text[], text[], text[], text, text, text, boolean);
drop function if exists rowcast.check_columns(rowcast.trackings, regclass);
