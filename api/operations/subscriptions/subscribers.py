"""What the operations on subscriptions and on flows share, as both are rows of one table."""

from typing import Any, Literal

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context
from rowcast.core.errors import Conflict, NotFound

QUERIES = load_queries("subscribers")

Kind = Literal["subscription", "flow"]
# Values by the names of the table's columns.
Columns = dict[str, Any]


def not_found(kind: Kind) -> NotFound:
    return NotFound(f"There is no such {kind}.")


async def lock_store(context: Context, connection: Connection) -> None:
    """Keeps others from adding a subscription or a flow to the store until this transaction ends."""
    await connection.execute(QUERIES["lock_store"], {"store_id": context.store_id})


async def reserve_place(context: Context, connection: Connection, kind: Kind) -> None:
    """Refuses if the store has all that it may of this kind. The place is held until the transaction ends."""
    await lock_store(context, connection)
    limit = context.runtime.settings.max_subscriptions
    if await fetch_value(connection, QUERIES["count"], {"store_id": context.store_id, "kind": kind}) >= limit:
        raise Conflict(f"A store can have {limit} {kind}s. Delete one, or raise ROWCAST_MAX_SUBSCRIPTIONS.")


async def lock_for_edit(context: Context, connection: Connection, subscriber_id: str) -> None:
    await connection.execute(QUERIES["lock"], {"id": subscriber_id, "store_id": context.store_id})


async def delete(context: Context, connection: Connection, kind: Kind, subscriber_id: str) -> None:
    selection = {"id": subscriber_id, "store_id": context.store_id, "kind": kind}
    if not await fetch_value(connection, QUERIES["delete"], selection):
        raise not_found(kind)
