"""Subscriptions and their deliveries, as v1 names them."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import UNSET, structs

from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey
from rowcast.api.operations.subscriptions import deliveries, redelivery, subscriptions
from rowcast.api.operations.subscriptions.delivery_shapes import Delivery
from rowcast.api.operations.subscriptions.shapes import (
    NewSubscription,
    NewTarget,
    Subscription,
    SubscriptionChanges,
    TargetChanges,
)
from rowcast.api.rest.v1 import ids
from rowcast.api.rest.v1.shapes import (
    V1Delivery,
    V1DeliveryList,
    V1DeliveryQuery,
    V1NewWebhook,
    V1Webhook,
    V1WebhookChanges,
    V1WebhookList,
)
from rowcast.core.errors import InvalidInput

V1_FIELDS = {"topics": "events", "target.url": "url", "target.secret": "secret"}


@operation("settings:read")
async def list_v1_webhooks(context: Context) -> V1WebhookList:
    """List the store's subscriptions, oldest first, without public ones, brokers and those for all stores."""
    listed = (await subscriptions.list_subscriptions(context)).subscriptions
    return V1WebhookList(
        [_webhook(each) for each in listed if each.target.url and not (each.public or each.all_stores)]
    )


@operation("settings:read")
async def get_v1_webhook(context: Context, webhook_id: str) -> V1Webhook:
    """Get a webhook."""
    return _webhook(await subscriptions.get_subscription(context, webhook_id.removeprefix(ids.WEBHOOK)))


@operation("settings:write", "events:read")
async def create_v1_webhook(
    context: Context, new: V1NewWebhook, *, idempotency_key: IdempotencyKey | None = None
) -> V1Webhook:
    """Create a webhook, which gets its events in the changes format."""
    fields = structs.asdict(new)
    target = NewTarget(fields.pop("url"), secret=fields.pop("secret"))
    subscription = NewSubscription(topics=fields.pop("events"), target=target, format="changes", **fields)
    with _errors_in_v1_names():
        return _webhook(
            await subscriptions.create_subscription(
                context, subscription, record_topics=True, idempotency_key=idempotency_key
            )
        )


@operation("settings:write")
async def update_v1_webhook(
    context: Context, webhook_id: str, changes: V1WebhookChanges, *, if_match: str | None = None
) -> V1Webhook:
    """Edit, pause or resume a webhook. Giving its events, or changing where they go, needs events:read."""
    gives_events = changes.events is not UNSET
    if gives_events:
        # The same patterns can come to mean more here, as `record.*` does.
        context.caller.require("events:read")
    fields = structs.asdict(changes)
    target = TargetChanges(fields.pop("url"), secret=fields.pop("secret"))
    edit = SubscriptionChanges(topics=fields.pop("events"), target=target, **fields)
    with _errors_in_v1_names():
        return _webhook(
            await subscriptions.update_subscription(
                context,
                webhook_id.removeprefix(ids.WEBHOOK),
                edit,
                record_topics=gives_events or None,
                if_match=if_match,
            )
        )


@operation("settings:write")
async def delete_v1_webhook(context: Context, webhook_id: str, *, if_match: str | None = None) -> None:
    """Delete a webhook."""
    await subscriptions.delete_subscription(context, webhook_id.removeprefix(ids.WEBHOOK), if_match=if_match)


@operation("settings:read")
async def list_v1_deliveries(context: Context, webhook_id: str, query: V1DeliveryQuery) -> V1DeliveryList:
    """List a webhook's deliveries, newest first."""
    subscription = await subscriptions.get_subscription(context, webhook_id.removeprefix(ids.WEBHOOK))
    before = query.before and query.before.removeprefix(ids.DELIVERY)
    page = await deliveries.list_deliveries(
        context,
        deliveries.DeliveryQuery(subscription.id, before=before, status=query.status, limit=query.limit),
    )
    return V1DeliveryList([_delivery(each, subscription.target.url) for each in page.deliveries])


@operation("settings:write")
async def replay_v1_delivery(context: Context, webhook_id: str, delivery_id: str) -> V1Delivery:
    """Send a delivery's event again.

    A pending or failed delivery restarts under its own id. One that succeeded is followed by a new one.
    """
    subscription_id = webhook_id.removeprefix(ids.WEBHOOK)
    async with context.connection() as connection:
        url = (await subscriptions.find_subscription(context, connection, subscription_id))["url"]
    delivery = await redelivery.redeliver(context, subscription_id, delivery_id.removeprefix(ids.DELIVERY))
    return _delivery(delivery, url)


@contextmanager
def _errors_in_v1_names() -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        name, bracket, index = (error.field or "").partition("[")
        if name in V1_FIELDS:
            error.field = V1_FIELDS[name] + bracket + index
        raise


def _webhook(subscription: Subscription) -> V1Webhook:
    fields = structs.asdict(subscription) | structs.asdict(subscription.target)
    fields |= {"id": ids.WEBHOOK + subscription.id, "events": subscription.topics}
    webhook = V1Webhook(**{name: fields[name] for name in V1Webhook.__struct_fields__})
    webhook.etag = subscription.etag
    return webhook


def _delivery(delivery: Delivery, url: str) -> V1Delivery:
    return V1Delivery(
        id=ids.DELIVERY + delivery.id,
        event_id=ids.EVENT + delivery.event_id,
        event_type=delivery.event_type,
        url=url,
        status=delivery.status,
        attempts=delivery.attempt,
        last_attempt_at=delivery.last_attempt_at,
        last_response_status=delivery.response_status,
        last_response_body=delivery.response_body,
        last_duration_ms=delivery.duration_ms,
    )
