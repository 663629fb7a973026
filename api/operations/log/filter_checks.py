"""Trying a filter before it is saved."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.log_reader import Selection, read_page
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Limit, Output
from rowcast.api.operations.subscriptions.shapes import BusTopic
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent, ShownEvent
from rowcast.core.events.topics import check_topics
from rowcast.core.filters import compile_filter, subject_from
from rowcast.core.filters.syntax import ROOTS
from rowcast.core.routing.selectors import Filter, Topics

EVENT_FIELDS = frozenset(RawEvent.__struct_encode_fields__)
QUERIES = load_queries("filter_checks")
# The most columns that a Postgres table can have, and so the most names in a recorded event's `changed`.
MAX_CHANGED = 1600
# For a field that is short text in a recorded event, or that was given as the wrong type.
MAX_OTHER_FIELD_BYTES = 4096


class FilterCheck(Input):
    """Give `event` or `topics`. With neither, the topics are `["*"]`."""

    filter: Filter | None = None
    event: Annotated[dict[str, Any], Meta(description="Any of an event's fields.")] | None = None
    topics: Topics | None = None
    bus_topic: BusTopic | None = None
    limit: Limit = 50


class FilterVerdict(Output):
    matches: Annotated[bool, Meta(description="Whether the event, or any recent one, matches.")]
    events: Annotated[list[ShownEvent], Meta(description="Recent matches, newest first.")] | UnsetType = UNSET
    scanned: Annotated[int, Meta(description="How many recent events were tried.")] | UnsetType = UNSET
    truncated: (
        Annotated[bool, Meta(description="The given event was cut to 32 KB, as a recorded one is.")]
        | UnsetType
    ) = UNSET


@operation("events:read")
async def check_filter(context: Context, check: FilterCheck) -> FilterVerdict:
    """Try a filter on one event, or find the recent events that a subscription with it would have got."""
    predicate = compile_filter(check.filter)
    if check.event is not None:
        if check.topics is not None:
            raise InvalidInput("Give either event or topics, not both.", field="topics")
        for name in sorted(check.event.keys() - EVENT_FIELDS):
            raise InvalidInput(
                f"An event has no field {name}. A row's fields go in data.", field=f"event.{name}"
            )
        event, was_cut = await _bounded(context, check.event)
        if isinstance(event.get("type"), str):
            event = {"resource": event["type"].partition(".")[0]} | event
        return FilterVerdict(predicate(subject_from(event)), truncated=was_cut or UNSET)
    topics = ["*"] if check.topics is None else check.topics
    check_topics(topics)
    selection = Selection(
        context.store_id,
        topics,
        bus_topic=check.bus_topic,
        without_bus=not check.bus_topic,
        predicate=predicate,
    )
    async with context.connection() as connection:
        page = await read_page(connection, selection, since=None, before=None, limit=check.limit)
    return FilterVerdict(bool(page.events), [event.public() for event in page.events], page.scanned)


async def _bounded(context: Context, event: dict[str, Any]) -> tuple[dict[str, Any], bool]:
    """The event as it would be recorded, and whether that cuts it.

    A filter's cost grows with the arrays that it searches, so it must not run on more than an event can hold.
    """
    rows = {name: event[name] for name in ("data", "previous") if isinstance(event.get(name), dict)}
    for name in ROOTS:
        value = event.get(name)
        if name in rows or (name == "changed" and _is_list_of_columns(value)):
            continue
        if len(exact_json.encode(value)) > MAX_OTHER_FIELD_BYTES:
            raise InvalidInput(
                f"event.{name} is larger than 4 KB. Only the objects data and previous can be, and changed "
                f"with up to {MAX_CHANGED:,} names.",
                field=f"event.{name}",
            )
    parameters = {name: Jsonb(rows.get(name, {})) for name in ("data", "previous")}
    async with context.connection() as connection:
        cut = await fetch_value(connection, QUERIES["cut_rows"], parameters)
    if cut is None:
        return event, False
    return event | {name: cut[name] for name in rows}, True


def _is_list_of_columns(value: object) -> bool:
    return (
        isinstance(value, list) and len(value) <= MAX_CHANGED and all(isinstance(each, str) for each in value)
    )
