"""The reads that take `public`. Each only chooses an operation, which checks rights for itself."""

from collections.abc import AsyncGenerator
from typing import Annotated, TypeVar

from msgspec import Meta, structs

from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.log import events, public_events, streaming
from rowcast.api.operations.log.event_shapes import EventPage
from rowcast.api.operations.log.events import EventBatch, EventQuery, EventSelectors
from rowcast.api.operations.log.public_events import PublicQuery, PublicSelectors, Timeout
from rowcast.api.operations.public.shapes import PublicEventPage
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import ShownEvent
from rowcast.core.events.public import RawPublicEvent

Narrower = TypeVar("Narrower", bound=Input)
Public = Annotated[bool, Meta(description="Public events instead: those that exposures make for customers.")]


class LogChoice(Input):
    public: Public = False


class EitherSelectors(EventSelectors):
    public: Public = False


class EitherQuery(EventQuery):
    public: Public = False
    timeout: Timeout = 0


@operation("events:read", portal=True)
async def list_events(context: Context, query: EitherQuery) -> EventPage | PublicEventPage:
    """List events, newest first. With `since`, oldest first, and the cursor is never null."""
    if query.public or context.caller.is_portal:
        return await public_events.list_public_events(context, narrowed(query, PublicQuery))
    return await events.list_events(context, narrowed(query, EventQuery))


@operation("events:read", portal=True)
async def get_event(context: Context, event_id: str, choice: LogChoice) -> ShownEvent | RawPublicEvent:
    """Get an event."""
    if choice.public or context.caller.is_portal:
        return await public_events.get_public_event(context, event_id)
    return await events.get_event(context, event_id)


@operation("events:read", portal=True)
async def follow_events(context: Context, selectors: EitherSelectors) -> AsyncGenerator[EventBatch]:
    if selectors.public or context.caller.is_portal:
        return await public_events.follow_public_events(context, narrowed(selectors, PublicSelectors))
    return await streaming.follow_events(context, narrowed(selectors, EventSelectors))


def narrowed(given: EitherQuery | EitherSelectors, shape: type[Narrower]) -> Narrower:
    """The fields that `shape` has. Any other that is set is refused, as ignoring it would select too much."""
    defaults = type(given)(public=given.public)
    for field in structs.fields(given):
        if field.name not in shape.__struct_fields__ and getattr(given, field.name) != getattr(
            defaults, field.name
        ):
            why = (
                "Public events can't be selected by {}."
                if issubclass(shape, PublicSelectors)
                else "{} needs public=true."
            )
            raise InvalidInput(why.format(field.encode_name), field=field.encode_name)
    return shape(**{name: getattr(given, name) for name in shape.__struct_fields__})
