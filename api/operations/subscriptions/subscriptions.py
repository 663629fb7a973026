"""Creating, reading, editing and deleting subscriptions."""

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_one
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey, reading_earlier_object, take_key
from rowcast.api.operations.subscriptions import subscribers
from rowcast.api.operations.subscriptions.all_stores import lists_all_stores
from rowcast.api.operations.subscriptions.edits import edited_columns
from rowcast.api.operations.subscriptions.presenting import present
from rowcast.api.operations.subscriptions.shapes import (
    NewSubscription,
    Rotation,
    Subscription,
    SubscriptionChanges,
    SubscriptionList,
)
from rowcast.api.operations.subscriptions.stored_secrets import Columns, decrypted
from rowcast.api.operations.subscriptions.subscription_checks import checked_draft
from rowcast.api.operations.subscriptions.subscription_columns import as_parameters
from rowcast.core.events.ids import new_id
from rowcast.core.webhooks.signing import new_secret
from rowcast.core.webhooks.urls import parse_url

QUERIES = load_queries("subscriptions")


@operation("settings:read", portal=True)
async def list_subscriptions(context: Context) -> SubscriptionList:
    """List the store's subscriptions, oldest first."""
    async with context.connection() as connection:
        return SubscriptionList(await read_subscriptions(context, connection))


@operation("settings:read", portal=True)
async def get_subscription(context: Context, subscription_id: str) -> Subscription:
    """Get a subscription."""
    async with context.connection() as connection:
        return present(context, await find_subscription(context, connection, subscription_id))


@operation("settings:write", "events:read", portal=True)
async def create_subscription(
    context: Context,
    new: NewSubscription,
    *,
    record_topics: bool = False,
    idempotency_key: IdempotencyKey | None = None,
) -> Subscription:
    """Create a subscription. It gets every matching event committed from now on."""
    columns = checked_draft(context, new)
    columns |= {
        "id": new_id(),
        "store_id": None if new.all_stores else context.store_id,
        "name": new.name or (columns["topic"] or parse_url(columns["url"]).host)[:80],
        "secret": new.target.secret or new_secret(),
        "record_topics": record_topics,
        "from_portal": context.caller.is_portal,
    }
    async with context.transaction() as connection:
        if earlier_id := await take_key(context, connection, idempotency_key, columns["id"]):
            with reading_earlier_object():
                return present(context, await find_subscription(context, connection, earlier_id))
        await subscribers.reserve_place(
            context, connection, "subscription", public=columns["public"], all_stores=new.all_stores
        )
        await connection.execute(QUERIES["insert"], as_parameters(context, columns))
        return present(context, await find_subscription(context, connection, columns["id"]))


@operation("settings:write", portal=True)
async def update_subscription(
    context: Context,
    subscription_id: str,
    changes: SubscriptionChanges,
    *,
    record_topics: bool | None = None,
    if_match: str | None = None,
) -> Subscription:
    """Edit, pause or resume a subscription. Changing its events or its URL also needs events:read."""
    subscribers.check_catch_up(changes.enabled, changes.catch_up)
    async with context.transaction() as connection:
        await subscribers.lock_for_edit(context, connection, "subscription", subscription_id, if_match)
        old = await find_subscription(context, connection, subscription_id)
        if columns := edited_columns(context, old, changes, record_topics):
            await connection.execute(QUERIES["update"], as_parameters(context, columns))
        return present(context, await find_subscription(context, connection, subscription_id))


@operation("settings:write", portal=True)
async def rotate_secret(
    context: Context, subscription_id: str, rotation: Rotation, *, if_match: str | None = None
) -> Subscription:
    """Replace the signing secret. The old one also signs for 24 hours, unless `expireOld` is set."""
    async with context.transaction() as connection:
        await subscribers.lock_for_edit(context, connection, "subscription", subscription_id, if_match)
        row = await find_subscription(context, connection, subscription_id)
        await subscribers.rotate_secret(context, connection, row, rotation)
        return present(context, await find_subscription(context, connection, subscription_id))


@operation("settings:write", portal=True)
async def delete_subscription(context: Context, subscription_id: str, *, if_match: str | None = None) -> None:
    """Delete a subscription. Its pending deliveries fail as `missing`."""
    async with context.transaction() as connection:
        await subscribers.delete(context, connection, "subscription", subscription_id, if_match)


async def read_subscriptions(context: Context, connection: Connection) -> list[Subscription]:
    selection = subscribers.reach_of(context) | {"id": None, "operator": lists_all_stores(context)}
    rows: list[Columns] = await fetch_all(connection, dict, QUERIES["select"], selection)
    return [present(context, decrypted(context, row)) for row in rows]


async def find_subscription(context: Context, connection: Connection, subscription_id: str) -> Columns:
    selection = {"id": subscription_id, **subscribers.reach_of(context)}
    row: Columns | None = await fetch_one(connection, dict, QUERIES["select"], selection)
    if row is None:
        raise subscribers.not_found("subscription")
    return decrypted(context, row)
