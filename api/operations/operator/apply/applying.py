"""Compares each section of the file with the database, and makes the changes in one transaction."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import psycopg

from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.access.stores import get_store
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.storable import check_storable
from rowcast.api.operations.operator.apply.aliases import AliasSection
from rowcast.api.operations.operator.apply.exposures import ExposureSection
from rowcast.api.operations.operator.apply.flows import FlowSection
from rowcast.api.operations.operator.apply.plan import PlannedChange, describe_differences, describe_new
from rowcast.api.operations.operator.apply.section import Section, State
from rowcast.api.operations.operator.apply.stores import StoreSection
from rowcast.api.operations.operator.apply.subscriptions import SubscriptionSection
from rowcast.api.operations.operator.apply.tables import TableSection
from rowcast.core.errors import Conflict, InvalidInput, RowcastError
from rowcast.core.events.event import DEFAULT_STORE
from rowcast.core.manifest import Entry, read_manifest, snake_case

QUERIES = load_queries("apply")
# Tracking a table blocks writes to it until the commit, so only exposures, which need them, follow tables.
SECTIONS: tuple[Section, ...] = (
    StoreSection(),
    AliasSection(),
    SubscriptionSection(),
    FlowSection(),
    TableSection(),
    ExposureSection(),
)


@operation("settings:write", "events:read", operator=True)
async def apply(
    context: Context, content: bytes, environment: Mapping[str, str], *, prune: bool, dry_run: bool
) -> list[PlannedChange]:
    """All or nothing. A dry run makes the changes too and rolls them back, so it meets the same errors."""
    manifest = read_manifest(content, [section.name for section in SECTIONS], environment)
    # An empty file is usually a failed export, and with `prune` it would delete everything.
    if not any(manifest.values()):
        raise InvalidInput("The file has no entries.")
    changes = []
    async with context.transaction() as connection:
        await connection.execute(QUERIES["take_turn"])
        bound = context.bound_to(connection)
        for section in SECTIONS:
            entries = manifest[section.name]
            if not section.in_store:
                changes += await _match(bound, section, entries, prune)
                continue
            for store_id in await _named_stores(bound, manifest):
                own = [entry for entry in entries if _store_of(entry) == store_id]
                changes += await _match(replace(bound, store_id=store_id), section, own, prune)
        if dry_run:
            raise psycopg.Rollback
    return changes


def _store_of(entry: Entry) -> str:
    return str(entry.fields.get("store", DEFAULT_STORE))


async def _named_stores(context: Context, manifest: Mapping[str, list[Entry]]) -> list[str]:
    """The stores that the file manages: `default` and those that it names. Other stores are never pruned."""
    named = {DEFAULT_STORE, *(entry.fields["id"] for entry in manifest[StoreSection.name])}
    for entry in (entry for section in SECTIONS if section.in_store for entry in manifest[section.name]):
        if _store_of(entry) not in named:
            with _blaming(entry.label, "store"):
                named.add((await get_store(context, _store_of(entry))).id)
    return sorted(named)


async def _match(
    context: Context, section: Section, entries: list[Entry], prune: bool
) -> list[PlannedChange]:
    wanted = await _read_entries(context, section, entries)
    existing: dict[str, State] = {}
    changes = []
    # Deletions come first, to make room under a store's limit and to free a resource's name.
    for state in await section.existing(context):
        name = state[section.key]
        what = _title(context, section, name)
        if name in existing:
            raise Conflict(f"There is more than one {what}. Rename or delete all but one.")
        if name in wanted:
            existing[name] = state
        elif section.prunable:
            changes.append(PlannedChange("delete" if prune else "keep", what))
            if prune:
                with _blaming(f"Deleting {what}"):
                    await section.delete(context, state)

    for name, (entry, state) in wanted.items():
        hidden = section.hidden | {snake_case(field) for field in entry.from_environment}
        what = _title(context, section, name)
        if name not in existing:
            given = {snake_case(field) for field in entry.fields} - {section.key}
            changes.append(PlannedChange("create", what, describe_new(state, given, hidden)))
        elif differences := describe_differences(state, existing[name], hidden):
            changes.append(PlannedChange("update", what, differences))
        else:
            continue
        with _blaming(entry.label):
            await section.save(context, state, existing.get(name))
    return changes


async def _read_entries(
    context: Context, section: Section, entries: list[Entry]
) -> dict[str, tuple[Entry, State]]:
    wanted: dict[str, tuple[Entry, State]] = {}
    for entry in entries:
        with _blaming(entry.label):
            check_storable(entry.fields)
            fields = {
                name: v for name, v in entry.fields.items() if not (section.in_store and name == "store")
            }
            state = await section.wanted(context, fields)
            if twin := wanted.get(state[section.key]):
                raise InvalidInput(f"It is the same {section.noun} as {twin[0].label}.", field=section.key)
        wanted[state[section.key]] = (entry, state)
    return wanted


def _title(context: Context, section: Section, name: str) -> str:
    elsewhere = section.in_store and context.store_id != DEFAULT_STORE
    return f"{section.noun} {name}" + (f" in store {context.store_id}" if elsewhere else "")


@contextmanager
def _blaming(label: str, field: str | None = None) -> Iterator[None]:
    """Says where in the file an error comes from."""
    try:
        yield
    except RowcastError as error:
        raise _located(label, error.field or field, error.message, error.position) from None
    except psycopg.Error as error:
        if not error.diag.message_primary:
            raise
        message = ". ".join(filter(None, [error.diag.message_primary.rstrip("."), error.diag.message_hint]))
        raise _located(label, error.diag.column_name, message, None) from None


def _located(label: str, field: str | None, message: str, position: int | None) -> InvalidInput:
    if field:
        spelled = snake_case(field)
        message = message.removeprefix(f"{field}: ").replace(field, spelled)
        label += f", {spelled}" if position is None else f", {spelled} at position {position}"
    return InvalidInput(f"{label}: {message}", field=field, position=position)
