"""Sending one delivery's event again, whatever became of it."""

from dataclasses import replace

from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.subscriptions.deliveries import get_delivery, retry_delivery
from rowcast.api.operations.subscriptions.delivery_shapes import Delivery
from rowcast.core.errors import NotFound
from rowcast.core.events.ids import new_id

QUERIES = load_queries("redelivery")


@operation("settings:write")
async def redeliver(context: Context, subscription_id: str, delivery_id: str) -> Delivery:
    """Restart a pending or failed delivery. One that succeeded or was replaced is followed by a new one.

    Receivers drop a `webhook-id` that they have taken before, so the repeat needs an id of its own.
    """
    # As with any write, the answer shows the object without settings:read.
    reader = replace(context, caller=replace(context.caller, scopes=frozenset(["settings:read"])))
    delivery = await get_delivery(reader, delivery_id)
    if delivery.subscription_id != subscription_id:
        raise NotFound("There is no such delivery.")
    if delivery.status != "delivered" and not delivery.replaced_by:
        return await retry_delivery(context, delivery_id)
    copy = {"id": delivery_id, "new_id": new_id()}
    async with context.connection() as connection:
        await connection.execute(QUERIES["insert"], copy)
        await wake_subscribers(connection, [subscription_id])
    return await get_delivery(reader, copy["new_id"])
