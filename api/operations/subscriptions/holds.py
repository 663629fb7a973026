"""Ending the wait of a subscription that is held."""

from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.subscriptions.presenting import present
from rowcast.api.operations.subscriptions.shapes import Subscription
from rowcast.api.operations.subscriptions.subscriptions import find_subscription

QUERIES = load_queries("subscriptions")


@operation("settings:write")
async def lift_hold(context: Context, subscription_id: str) -> Subscription:
    """End a wait that the endpoint asked for, or bring its next probe forward. With no hold, do nothing."""
    async with context.connection() as connection:
        await find_subscription(context, connection, subscription_id)
        await connection.execute(QUERIES["lift_hold"], {"id": subscription_id})
        await wake_subscribers(connection, [subscription_id])
        return present(context, await find_subscription(context, connection, subscription_id))
