"""Publishing to a bus topic, and waiting for its events."""

from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID, uuid4

from msgspec import Meta, field
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.log_reader import Selection
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey, repoint_key, take_key
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.base.positions import check_cursor
from rowcast.api.operations.log.emitting import Logged, ResourceId, wait_for_receipt
from rowcast.api.operations.log.events import EventBatch, EventLimit, wait_after
from rowcast.core.errors import Expired
from rowcast.core.events.bus_topics import check_bus_topic
from rowcast.core.events.ids import BEFORE_ALL_IDS
from rowcast.core.events.topics import check_type

QUERIES = load_queries("bus")


class Publication(Input):
    type: Annotated[str, Meta(examples=["disk.threshold_exceeded"])]
    payload: dict[str, Any] = field(default_factory=dict)
    deduplication_key: (
        Annotated[str, Meta(min_length=1, description="A repeat within five minutes records nothing.")] | None
    ) = None
    resource_id: ResourceId | None = None


class TopicQuery(Input):
    after: Annotated[str, Meta(description="The last `nextCursor`. 0 is the start.")] = BEFORE_ALL_IDS
    limit: EventLimit = 50
    timeout: Annotated[int, Meta(ge=0, le=60_000, description="Milliseconds to wait for an event.")] = 0


@dataclass(frozen=True)
class Published:
    duplicate: bool
    # For a duplicate, the first event. None if no worker gave it an id in time.
    logged: Logged | None


@operation("events:write")
async def publish(
    context: Context, topic: str, publication: Publication, *, idempotency_key: IdempotencyKey | None = None
) -> Published:
    """Publish an event to a bus topic."""
    check_bus_topic(topic)
    check_type(publication.type)
    receipt = uuid4()
    row = {
        "store_id": context.store_id,
        "topic": topic,
        "type": publication.type,
        "payload": Jsonb(publication.payload),
        "deduplication_key": publication.deduplication_key,
        "resource_id": None if publication.resource_id is None else str(publication.resource_id),
        "receipt": receipt,
    }
    async with context.transaction() as connection:
        earlier = await take_key(context, connection, idempotency_key, str(receipt))
        first = UUID(earlier) if earlier else None
        # If the earlier event's key expires or is erased between these two statements, publish again.
        while not first and not await fetch_value(connection, QUERIES["publish"], row):
            first = await fetch_value(connection, QUERIES["receipt_of_key"], row)
        if idempotency_key and first and not earlier:
            await repoint_key(context, connection, idempotency_key, str(first))
    return Published(first is not None, await wait_for_receipt(context, first or receipt))


@operation("events:read")
async def read_topic(context: Context, topic: str, query: TopicQuery) -> EventBatch:
    """A topic's events, oldest first, waiting for the first with no connection held."""
    check_bus_topic(topic)
    check_cursor(query.after, "after")
    selection = Selection(context.store_id, bus_topic=topic)
    try:
        return await wait_after(context, selection, query.after, query.limit, query.timeout / 1000)
    except Expired:
        message = "Retention has removed events after this id. Start again with after=0."
        raise Expired(message, field="after") from None
