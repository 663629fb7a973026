"""Trying a filter before it is saved."""

from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType

from rowcast.adapters.postgres.log_reader import Selection, read_page
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Limit, Output
from rowcast.api.operations.subscriptions.shapes import BusTopic
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import RawEvent
from rowcast.core.events.topics import check_topics
from rowcast.core.filters import compile_filter, subject_from
from rowcast.core.routing.selectors import Filter, Topics

EVENT_FIELDS = frozenset(RawEvent.__struct_encode_fields__)


class FilterCheck(Input):
    """Give `event` or `topics`. With neither, the topics are `["*"]`."""

    filter: Filter | None = None
    event: Annotated[dict[str, Any], Meta(description="Any of an event's fields.")] | None = None
    topics: Topics | None = None
    bus_topic: BusTopic | None = None
    limit: Limit = 50


class FilterVerdict(Output):
    matches: Annotated[bool, Meta(description="Whether the event, or any recent one, matches.")]
    events: Annotated[list[RawEvent], Meta(description="Recent matches, newest first.")] | UnsetType = UNSET
    scanned: Annotated[int, Meta(description="How many recent events were tried.")] | UnsetType = UNSET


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
        event = check.event
        if isinstance(event.get("type"), str):
            event = {"resource": event["type"].partition(".")[0]} | event
        return FilterVerdict(predicate(subject_from(event)))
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
