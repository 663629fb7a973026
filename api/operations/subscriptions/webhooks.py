"""A minimal view of subscriptions: `{url, events}`, keyed by URL."""

from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Output
from rowcast.api.operations.subscriptions import subscribers, subscriptions
from rowcast.api.operations.subscriptions.shapes import (
    NewSubscription,
    NewTarget,
    Subscription,
    SubscriptionChanges,
    TargetUrl,
)
from rowcast.core.errors import Conflict, InvalidInput
from rowcast.core.events.topics import MAX_TOPICS, check_topics
from rowcast.core.routing.selectors import Topics


class WebhookSettings(Input):
    url: TargetUrl
    events: Topics


class WebhookView(Output):
    url: str
    events: list[str]


class WebhookList(Output):
    webhooks: list[WebhookView]


@operation("settings:read")
async def list_webhooks(context: Context) -> WebhookList:
    """List the subscriptions with a webhook target, as `{url, events}`."""
    listed = (await subscriptions.list_subscriptions(context)).subscriptions
    return WebhookList([_view(each) for each in listed if _is_shown(each)])


@operation("settings:write", "events:read")
async def upsert_webhook(context: Context, webhook: WebhookSettings) -> WebhookView:
    """Set the events that a URL gets. Here `<resource>.updated` also covers `<resource>.created`."""
    url = webhook.url.strip()
    context.runtime.policy.check_url(url, field="url")
    check_topics(webhook.events, field="events")
    topics = _with_creations(webhook.events)
    if len(topics) > MAX_TOPICS:
        message = (
            f"Give at most {MAX_TOPICS} events, counting each `.updated` twice, as it covers `.created`."
        )
        raise InvalidInput(message, field="events")
    async with context.transaction() as connection:
        await subscribers.lock_store(context, connection)
        bound = context.bound_to(connection)
        existing = await subscriptions.read_subscriptions(context, connection)
        match [each for each in existing if _is_shown(each) and each.target.url == url]:
            case []:
                new = NewSubscription(topics=topics, target=NewTarget(url))
                return _view(await subscriptions.create_subscription(bound, new))
            case [only]:
                changes = SubscriptionChanges(topics=topics)
                return _view(await subscriptions.update_subscription(bound, only.id, changes))
            case _:
                raise Conflict("Several subscriptions have this URL. Edit one by its id.", field="url")


def _is_shown(subscription: Subscription) -> bool:
    """A public subscription's URL is a customer's choice, so it must not select anything of the team's.

    One for all stores is no single store's webhook.
    """
    return subscription.target.kind == "webhook" and not (subscription.public or subscription.all_stores)


def _with_creations(events: list[str]) -> list[str]:
    implied = [event.removesuffix("updated") + "created" for event in events if event.endswith(".updated")]
    return list(dict.fromkeys(events + implied))


def _view(subscription: Subscription) -> WebhookView:
    """Leaves out the topics that `_with_creations` appended."""
    topics = subscription.topics
    beginnings = (topics[:length] for length in range(len(topics)))
    return WebhookView(
        subscription.target.url, next((b for b in beginnings if _with_creations(b) == topics), topics)
    )
