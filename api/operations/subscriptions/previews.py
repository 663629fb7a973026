"""Shows the request that a subscription would send for an event."""

import time

import msgspec

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.postgres.log_reader import read_event, read_public_event
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.subscriptions.preview_shapes import PreviewQuery, RequestPreview
from rowcast.api.operations.subscriptions.stored_secrets import Columns
from rowcast.api.operations.subscriptions.subscription_checks import checked_draft
from rowcast.api.operations.subscriptions.subscriptions import find_subscription
from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.errors import InvalidInput, NotFound
from rowcast.core.events.event import LoggedEvent, Store
from rowcast.core.events.ids import new_id
from rowcast.core.events.old_keys import is_for_old_key, require_old_key_deletion
from rowcast.core.shaping.requests import PreparedRequest, RequestShaper
from rowcast.core.webhooks.kept_answers import HIDDEN
from rowcast.core.webhooks.request_rules import RequestRule
from rowcast.core.webhooks.requests import RequestBuilder
from rowcast.core.webhooks.urls import parse_url

QUERIES = load_queries("previews")


@operation("settings:read", "events:read")
async def preview_request(context: Context, query: PreviewQuery) -> RequestPreview:
    """Show the request that a subscription would send for an event, without secrets. Nothing is sent.

    The event need not match the subscription's topics or filter.
    """
    async with context.connection() as connection:
        if isinstance(query.subscription, str):
            columns = await find_subscription(context, connection, query.subscription)
        else:
            columns = checked_draft(context, query.subscription)
        if not columns["url"]:
            raise InvalidInput("A broker gets the envelope as a message, not a request.", field="target.kind")
        store_id = context.store_id
        if columns["all_stores"]:
            store_id = await fetch_value(connection, QUERIES["store_of_event"], {"id": query.event_id})
        read = read_public_event if columns["public"] else read_event
        event = await read(connection, store_id, query.event_id)
        if event is None:
            raise NotFound(
                f"There is no such {'public ' if columns['public'] else ''}event.", field="eventId"
            )
        return await show_request(context, connection, columns, event, new_id(), event.type)


async def show_request(
    context: Context,
    connection: Connection,
    columns: Columns,
    event: LoggedEvent,
    delivery_id: str,
    event_type: str,
) -> RequestPreview:
    """Builds the request with the code that sends it, which gets stand-ins for the secrets."""
    (store,) = await fetch_all(
        connection, Store, load_queries("stores")["for_envelopes"], {"ids": [event.store_id]}
    )
    brand = context.runtime.settings.brand
    builder = RequestBuilder(
        store=store,
        brand=brand,
        secrets=[HIDDEN],
        target_kind=columns["target_kind"],
        envelope_format=columns["format"],
        bearer=HIDDEN if columns["bearer"] or columns["oauth2"] else None,
        headers=dict.fromkeys(columns["headers"], HIDDEN),
        content_type=columns["content_type"],
    )
    if is_for_old_key(event, event_type):
        key_columns = await fetch_value(connection, load_queries("old_keys")["key_columns"], {})
        event = require_old_key_deletion(event, key_columns)
    now = int(time.time())
    if columns["batch"]:
        batch = [DueDelivery(delivery_id, event_type, 0, None, event)]
        request = PreparedRequest("POST", "", *builder.build_batch(batch, now))
    else:
        rules = msgspec.convert(columns["requests"], list[RequestRule] | None)
        request = RequestShaper(builder, rules, secrets=None).prepare(delivery_id, event, event_type, now)
    signatures = ("webhook-signature", f"X-{brand}-Signature")
    headers = {
        name: HIDDEN if name.startswith(signatures) else text for name, text in request.headers.items()
    }
    url = parse_url(columns["url"]).extended(request.path)
    return RequestPreview(request.method, url.text, headers, request.body.decode())
