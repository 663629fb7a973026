"""The bus over HTTP."""

from typing import Annotated, Any

from litestar import Response
from msgspec import Meta, structs

from rowcast.api.operations.access.stores import get_store
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey
from rowcast.api.operations.base.inputs import Output
from rowcast.api.operations.log import bus
from rowcast.api.rest.answers import deliveries_due, json_response
from rowcast.api.rest.v1 import ids
from rowcast.core.events.ids import BEFORE_ALL_IDS
from rowcast.core.webhooks.envelopes import changes_envelope


class PublishedEvent(Output):
    id: str
    duplicate: bool


class AcceptedPublication(Output):
    """The event is safely recorded, and has no id until a worker matches it."""

    duplicate: bool
    accepted: bool = True


class TopicPage(Output):
    data: Annotated[list[dict[str, Any]], Meta(description="Envelopes in the changes format, with `topic`.")]
    next_cursor: Annotated[str, Meta(description="The next `after`.")]


@operation("events:write")
async def publish_to_topic(
    context: Context,
    topic: str,
    publication: bus.Publication,
    *,
    idempotency_key: IdempotencyKey | None = None,
) -> Response[bytes]:
    """Publish an event to a bus topic.

    A repeated `deduplicationKey` answers 200 with the first id. If no worker gives the event an id within
    five seconds, the answer is 202. `X-Rowcast-Deliveries-Due` counts the runs of flows that it queued.
    """
    published = await bus.publish(context, topic, publication, idempotency_key=idempotency_key)
    if published.logged is None:
        return json_response(AcceptedPublication(published.duplicate), 202)
    answer = PublishedEvent(ids.EVENT + published.logged.event.id, published.duplicate)
    if published.duplicate:
        return json_response(answer, 200, deliveries_due(context, runs_queued=0))
    return json_response(answer, 201, deliveries_due(context, published.logged.runs_queued))


@operation("events:read")
async def read_topic(context: Context, topic: str, query: bus.TopicQuery) -> TopicPage:
    """List a bus topic's events, oldest first, waiting up to `timeout` for the first."""
    bare = structs.replace(query, after=query.after.removeprefix(ids.EVENT))
    batch = await bus.read_topic(context, topic, bare)
    cursor = batch.cursor if batch.cursor == BEFORE_ALL_IDS else ids.EVENT + batch.cursor
    if not batch.events:
        return TopicPage([], cursor)
    store = await get_store(context, context.store_id)
    return TopicPage([changes_envelope(event, store, event.type) for event in batch.events], cursor)
