"""Shows what a delivery sends. Requests are not stored, so it is built again."""

from datetime import datetime

from rowcast.adapters.postgres.database import fetch_value
from rowcast.adapters.postgres.log_reader import read_delivered_event
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.subscriptions.deliveries import get_delivery
from rowcast.api.operations.subscriptions.preview_shapes import RequestPreview
from rowcast.api.operations.subscriptions.previews import show_request
from rowcast.api.operations.subscriptions.subscriptions import find_subscription
from rowcast.core.delivery.coalescing import decode_diffs, with_earlier_diffs
from rowcast.core.errors import NotFound

QUERIES = load_queries("delivery_log")


@operation("settings:read", "events:read", portal=True)
async def get_delivery_request(context: Context, delivery_id: str) -> RequestPreview:
    """Show a delivery's request, as the subscription's current settings make it, without secrets."""
    delivery = await get_delivery(context, delivery_id)
    if delivery.subscription_id is None:
        raise NotFound("This is a run, which has no request of its own.")
    async with context.connection() as connection:
        columns = await find_subscription(context, connection, delivery.subscription_id)
        if not columns["url"]:
            raise NotFound("A broker gets the envelope as a message, not a request.")
        store_id = delivery.store_id or context.store_id
        event = await read_delivered_event(connection, store_id, delivery.event_id)
        if event is None:
            raise NotFound("This delivery's event has expired or been erased.")
        if diffs := await fetch_value(connection, QUERIES["earlier_diffs"], {"id": delivery.id}):
            event = with_earlier_diffs(event, decode_diffs(diffs))
        request = await show_request(context, connection, columns, event, delivery.id, delivery.event_type)
    if delivery.last_attempt_at:
        sent_at = datetime.fromisoformat(delivery.last_attempt_at)
        request.headers["webhook-timestamp"] = str(int(sent_at.timestamp()))
    return request
