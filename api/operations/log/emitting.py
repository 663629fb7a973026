"""Recording an event, and learning the id that a worker gives it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID, uuid4

from msgspec import Meta, field
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import fetch_documents, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey, take_key
from rowcast.api.operations.base.inputs import Input
from rowcast.core.errors import Unavailable
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import check_type

QUERIES = load_queries("emitting")
RECEIPT_SECONDS = 5

ResourceId = Annotated[str, Meta(max_length=1000)] | Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]


class NewEvent(Input):
    type: Annotated[str, Meta(examples=["storefront.published"])]
    data: dict[str, Any] = field(default_factory=dict)
    resource_id: ResourceId | None = None


@dataclass(frozen=True)
class Logged:
    event: LoggedEvent
    # Runs of flows that the event and its aliases queued.
    runs_queued: int


@operation("events:write")
async def emit_event(
    context: Context, new: NewEvent, *, idempotency_key: IdempotencyKey | None = None
) -> Logged | None:
    """Record an event. None means that it is committed, but that no worker gave it an id in time."""
    check_type(new.type)
    receipt = uuid4()
    row = {
        "store_id": context.store_id,
        "type": new.type,
        "resource_id": None if new.resource_id is None else str(new.resource_id),
        "data": Jsonb(new.data),
        "receipt": receipt,
    }
    async with context.transaction() as connection:
        # An event has no id until it is matched, so the key stands for its receipt.
        earlier = await take_key(context, connection, idempotency_key, str(receipt))
        if not earlier:
            await connection.execute(QUERIES["check_type"], row)
            await connection.execute(QUERIES["append"], row)
    return await wait_for_receipt(context, UUID(earlier) if earlier else receipt)


async def wait_for_receipt(context: Context, receipt: UUID) -> Logged | None:
    """The event committed with this receipt, once it is in the log. Holds no connection meanwhile."""

    async def look() -> Logged | None:
        selection = {"receipt": receipt, "store_id": context.store_id}
        async with context.connection() as connection:
            for event in await fetch_documents(connection, LoggedEvent, QUERIES["by_receipt"], selection):
                return Logged(event, await fetch_value(connection, QUERIES["runs_queued"], {"id": event.id}))
        return None

    # The event is already committed. Reporting an error here would make the caller send it again.
    with suppress(Unavailable):
        return await context.runtime.watcher.wait_for(
            look, store_id=context.store_id, seconds=RECEIPT_SECONDS
        )
    return None
