"""The log."""

from litestar import Response
from litestar.response import Stream
from msgspec import structs

from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey
from rowcast.api.operations.base.inputs import Output
from rowcast.api.operations.base.positions import check_cursor
from rowcast.api.operations.log import either_log, emitting, filter_checks, vocabulary
from rowcast.api.rest.answers import deliveries_due, json_response
from rowcast.api.rest.requests import HttpRequest
from rowcast.api.rest.routing import route
from rowcast.api.rest.streams import event_stream
from rowcast.core.events.event import ShownEvent


class AcceptedEvent(Output):
    """An event that is safely recorded, and has no id until a worker matches it."""

    type: str
    accepted: bool = True


@operation("events:write")
async def emit_event(
    context: Context, new: emitting.NewEvent, *, idempotency_key: IdempotencyKey | None = None
) -> Response[bytes]:
    """Record an event.

    Waits up to five seconds for a worker to give it an id, and otherwise answers 202 without one.
    The header `X-Rowcast-Deliveries-Due` of a 201 counts the runs of flows that it queued.
    """
    logged = await emitting.emit_event(context, new, idempotency_key=idempotency_key)
    if logged is None:
        return json_response(AcceptedEvent(new.type), 202)
    return json_response(logged.event.public(), 201, deliveries_due(context, logged.runs_queued))


@operation("events:read", portal=True)
async def stream_events(
    context: Context, selectors: either_log.EitherSelectors, request: HttpRequest
) -> Stream:
    """Follow the log as server-sent events.

    Starts after the header `Last-Event-ID`, else after `since`, else now. Each `data` is one event as JSON.
    """
    if last_seen := request.headers.get("last-event-id"):
        check_cursor(last_seen, "Last-Event-ID")
        selectors = structs.replace(selectors, since=last_seen)
    return event_stream(await either_log.follow_events(context, selectors), selectors.since)


handlers = [
    route("GET", "/api/events", either_log.list_events),
    route(
        "POST", "/api/events", emit_event, answers={201: ShownEvent, 202: AcceptedEvent}, creates_store=True
    ),
    route("GET", "/api/events/stream", stream_events, answers={200: str}, media_type="text/event-stream"),
    route("GET", "/api/events/vocabulary", vocabulary.describe_events),
    route("GET", "/api/events/{id}", either_log.get_event),
    route("POST", "/api/filters/check", filter_checks.check_filter),
]
