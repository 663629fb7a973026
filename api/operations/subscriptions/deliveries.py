"""The delivery log, manual retries, dismissals and test pings."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from rowcast.adapters.delivering.waking import wake_subscribers
from rowcast.adapters.postgres.catalog import sample_of
from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value, indexed_transaction
from rowcast.adapters.postgres.log_reader import in_index_order, read_delivered_event
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.ping import PING_TYPE, send_test
from rowcast.api.operations.base.context import Context, database_errors_explained, operation
from rowcast.api.operations.base.inputs import Input, Limit
from rowcast.api.operations.base.positions import Cursor, check_cursor
from rowcast.api.operations.subscriptions.all_stores import lists_all_stores
from rowcast.api.operations.subscriptions.delivery_rows import delivery_of, detailed_delivery_of
from rowcast.api.operations.subscriptions.delivery_shapes import (
    DeliveryPage,
    DeliveryWithAttempts,
    Dismissed,
    PingResult,
    PublicPingResult,
    Retried,
)
from rowcast.api.operations.subscriptions.old_keys import old_ordering_keys
from rowcast.api.operations.subscriptions.public_limits import counted_as_test
from rowcast.api.operations.subscriptions.stored_secrets import check_decryptable
from rowcast.api.operations.subscriptions.subscribers import reach_of
from rowcast.api.operations.subscriptions.subscription_checks import check_connection
from rowcast.api.operations.subscriptions.subscriptions import find_subscription
from rowcast.core.errors import Conflict, InvalidInput, NotFound
from rowcast.core.events.event import OPERATORS_STORE
from rowcast.core.events.ids import AFTER_ALL_IDS, BEFORE_ALL_IDS
from rowcast.core.events.public import LoggedPublicEvent
from rowcast.core.routing.batch_plan import ordering_key

QUERIES = load_queries("delivery_log")
RETRY_BATCH = 1000
# No index has dead letters in the order of their events, so each sort serves many batches.
SORTED_AT_ONCE = 50 * RETRY_BATCH


class DeliverySelectors(Input):
    subscription_id: str | None = None
    flow_id: str | None = None
    event_id: str | None = None
    before: Cursor | None = None


class DeliveryQuery(DeliverySelectors):
    status: (
        Annotated[
            Literal["pending", "delivered", "failed", "dead", "unresolved"],
            Meta(description="`dead` means `failed`. `unresolved` is failed, and not replaced or dismissed."),
        ]
        | None
    ) = None
    limit: Limit = 50


class Ping(Input):
    type: Annotated[str, Meta(description="For a public subscription, a type of the catalog.")] | None = None


class DeadLetters(DeliverySelectors):
    status: Literal["failed", "dead"] = "failed"


@dataclass(frozen=True)
class _Owners:
    """The subscribers whose deliveries are selected."""

    ids: list[str]
    # Those of them whose deliveries in other stores are selected too.
    across: list[str]


@operation("settings:read", portal=True)
async def list_deliveries(context: Context, query: DeliveryQuery) -> DeliveryPage:
    """List deliveries and runs of flows, newest first."""
    async with context.connection() as connection:
        subscribers = await _select_subscribers(context, connection, query)
        ids = await _newest_ids(context, connection, subscribers, query, query.limit + 1)
        rows = await _read(context, connection, ids[: query.limit])
    # One may have moved on between the two reads.
    statuses = ("failed",) if query.status == "unresolved" else _statuses(query)
    wanted = [delivery_of(row) for row in rows if row["status"] in statuses]
    return DeliveryPage(wanted, ids[query.limit - 1] if len(ids) > query.limit else None)


@operation("settings:read", portal=True)
async def get_delivery(context: Context, delivery_id: str) -> DeliveryWithAttempts:
    """Get a delivery with its attempts."""
    async with context.connection() as connection:
        return await _find(context, connection, delivery_id)


@operation("settings:write", portal=True)
async def retry_delivery(context: Context, delivery_id: str) -> DeliveryWithAttempts:
    """Restart a pending or failed delivery at attempt 0, at once."""
    async with context.transaction() as connection:
        delivery = await _find(context, connection, delivery_id)
        owners = await fetch_value(
            connection, QUERIES["undeleted"], {"ids": [delivery.subscription_id or delivery.flow_id]}
        )
        if not owners:
            raise Conflict("This delivery's subscription or flow has been deleted.")
        retried = await fetch_value(connection, QUERIES["retry"], {"ids": [delivery_id], "keys": None})
        delivery = await _find(context, connection, delivery_id)
        if delivery.replaced_by:
            raise Conflict(
                f"A replay has replaced this dead letter with the delivery {delivery.replaced_by}. "
                "Retry that one if it fails."
            )
        if not retried:
            raise Conflict("This delivery has succeeded. A replay sends its event again.")
    async with context.connection() as connection:
        await wake_subscribers(connection, owners)
    return delivery


@operation("settings:write", portal=True)
async def retry_dead_letters(context: Context, selection: DeadLetters) -> Retried:
    """Restart every dead letter that fits the selection, or with none all of the store's.

    Replaced and dismissed ones are left out. An ordered subscription gets each resource's in id order.
    """
    retried = 0
    async with context.connection() as connection:
        selected = await _select_subscribers(context, connection, selection)
        owners = await fetch_value(connection, QUERIES["undeleted"], {"ids": selected.ids})
        async for ids in _dead_letters_by_event(
            context, connection, _Owners(owners, selected.across), selection
        ):
            async with indexed_transaction(connection):
                cursor = await connection.execute(QUERIES["ordered_resources"], {"ids": ids})
            keys = {id: ordering_key(*resource) for id, *resource in await cursor.fetchall()}
            keys |= await old_ordering_keys(connection, ids)
            batch = {"ids": ids, "keys": [keys.get(id) for id in ids]}
            retried += await fetch_value(connection, QUERIES["retry"], batch)
        await wake_subscribers(connection, owners)
    return Retried(retried)


@operation("settings:write")
async def dismiss_delivery(context: Context, delivery_id: str) -> DeliveryWithAttempts:
    """Put a dead letter aside. It stays in the log, but is not counted or retried with the others."""
    async with context.connection() as connection:
        if (await _find(context, connection, delivery_id)).status != "failed":
            raise Conflict("Only a dead letter can be dismissed.")
        async with indexed_transaction(connection):
            await connection.execute(QUERIES["dismiss"], {"ids": [delivery_id]})
        return await _find(context, connection, delivery_id)


@operation("settings:write")
async def dismiss_dead_letters(context: Context, selection: DeadLetters) -> Dismissed:
    """Put aside every dead letter that fits the selection, or with none all of the store's."""
    dismissed = 0
    async with context.connection() as connection:
        owners = await _select_subscribers(context, connection, selection)
        async for ids in _dead_letters_by_event(context, connection, owners, selection):
            async with indexed_transaction(connection):
                dismissed += (await connection.execute(QUERIES["dismiss"], {"ids": ids})).rowcount
    return Dismissed(dismissed)


@operation("settings:write", portal=True)
async def send_test_event(
    context: Context, subscription_id: str, wanted: Ping
) -> PingResult | PublicPingResult:
    """Record `test.ping` and send it to this subscription alone, whatever its topics, filter and state.

    With `type`, a public subscription gets the catalog's example of that type instead.
    """
    runtime, sample = context.runtime, None
    async with context.connection() as connection:
        subscription = await find_subscription(context, connection, subscription_id)
        if subscription["url"]:
            await check_decryptable(context, connection, subscription_id)
        else:
            check_connection(context, subscription)
        if wanted.type is not None and wanted.type != PING_TYPE:
            if not subscription["public"]:
                raise InvalidInput(
                    "Only a public subscription can be sent a type of the catalog.", field="type"
                )
            sample = await sample_of(connection, wanted.type)
    with counted_as_test(context), database_errors_explained():
        delivery_id, event_id = await send_test(
            runtime.database, runtime.settings, runtime.sender, subscription_id, context.caller.actor, sample
        )
    async with context.connection() as connection:
        store_id = OPERATORS_STORE if subscription["all_stores"] else context.store_id
        event = await read_delivered_event(connection, store_id, event_id)
        if event is None:
            raise NotFound("The test event has been erased.")
        delivery = await _find(context, connection, delivery_id)
    if isinstance(event, LoggedPublicEvent):
        return PublicPingResult(delivery, event.for_customers())
    return PingResult(delivery, event.public())


async def _select_subscribers(
    context: Context, connection: Connection, selectors: DeliverySelectors
) -> _Owners:
    check_cursor(selectors.before, "before")
    if (
        selectors.event_id is not None
        and not context.caller.is_portal
        and not await read_delivered_event(connection, context.store_id, selectors.event_id)
    ):
        raise NotFound("There is no such event.", field="eventId")
    selection = reach_of(context) | msgspec.structs.asdict(selectors)
    rows = await (await connection.execute(QUERIES["subscribers"], selection)).fetchall()
    ids = [id for id, _ in rows]
    if not ids and selectors.subscription_id is not None:
        raise NotFound("There is no such subscription.", field="subscriptionId")
    if not ids and selectors.flow_id is not None:
        raise NotFound("There is no such flow.", field="flowId")
    is_across = selectors.subscription_id is not None or lists_all_stores(context)
    return _Owners(ids, [id for id, all_stores in rows if all_stores and is_across])


def _statuses(query: DeliveryQuery) -> tuple[str, ...]:
    if query.status is None:
        return ("pending", "delivered", "failed")
    return ("failed" if query.status == "dead" else query.status,)


async def _newest_ids(
    context: Context, connection: Connection, subscribers: _Owners, query: DeliveryQuery, limit: int
) -> list[str]:
    selection = {
        "store_id": context.store_id,
        "subscribers": subscribers.ids,
        "across": subscribers.across,
        "event_id": query.event_id,
        "before": query.before or AFTER_ALL_IDS,
        "limit": limit,
        **{status: status in _statuses(query) for status in ("pending", "delivered", "failed", "unresolved")},
    }
    name = "newest_ids" if query.event_id is None else "newest_ids_of_event"
    async with in_index_order(connection):
        return [id async for (id,) in await connection.execute(QUERIES[name], selection)]


async def _dead_letters_by_event(
    context: Context, connection: Connection, subscribers: _Owners, selection: DeadLetters
) -> AsyncIterator[list[str]]:
    """Batches of ids, oldest event first, as a worker may send one batch before the next is restarted."""
    parameters = {
        "store_id": context.store_id,
        "subscribers": subscribers.ids,
        "across": subscribers.across,
        "event_id": selection.event_id,
        "before": selection.before or AFTER_ALL_IDS,
        "after_event_id": BEFORE_ALL_IDS,
        "after_id": BEFORE_ALL_IDS,
        "limit": SORTED_AT_ONCE,
    }
    while True:
        async with indexed_transaction(connection):
            rows = await (await connection.execute(QUERIES["dead_letters_by_event"], parameters)).fetchall()
        for start in range(0, len(rows), RETRY_BATCH):
            yield [id for _, id in rows[start : start + RETRY_BATCH]]
        if len(rows) < SORTED_AT_ONCE:
            return
        # The cursor only rises, so one that dies again meanwhile is not retried twice.
        parameters["after_event_id"], parameters["after_id"] = rows[-1]


async def _read(context: Context, connection: Connection, ids: list[str]) -> list[dict[str, Any]]:
    # A key is row data, such as an email address.
    selection = {"ids": ids, "names_resources": "events:read" in context.caller.scopes, **reach_of(context)}
    rows: list[dict[str, Any]] = await fetch_all(connection, dict, QUERIES["by_ids"], selection)
    return [row | {name: row[name] or msgspec.UNSET for name in ("store_id", "test")} for row in rows]


async def _find(context: Context, connection: Connection, delivery_id: str) -> DeliveryWithAttempts:
    for row in await _read(context, connection, [delivery_id]):
        return detailed_delivery_of(row)
    raise NotFound("There is no such delivery.")
