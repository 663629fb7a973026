"""How a store is doing: its activity over time, what needs attention, and the tracked tables."""

from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta

from rowcast.adapters.postgres.database import fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Output, Timestamp
from rowcast.api.operations.subscriptions.subscribers import reach_of

QUERIES = load_queries("overview")
MOST_COUNTED = 1000
# A bucket's length, and how many there are.
PERIODS = {
    "hour": (timedelta(minutes=1), 60),
    "day": (timedelta(minutes=30), 48),
    "week": (timedelta(hours=3), 56),
}


class ActivityQuery(Input):
    period: Literal["hour", "day", "week"] = "hour"


class DeliveryActivityQuery(ActivityQuery):
    subscriber_id: Annotated[str, Meta(description="Only this subscription or flow.")] | None = None


class EventBucket(Output):
    at: Timestamp
    events: int


class DeliveryBucket(Output):
    at: Timestamp
    delivered: int
    failed_attempts: int
    dead_letters: int
    mean_lag_ms: Annotated[int | None, Meta(description="From the write to its successful delivery.")]
    max_lag_ms: int | None


class EventActivity(Output):
    buckets: list[EventBucket]


class DeliveryActivity(Output):
    buckets: list[DeliveryBucket]


class Status(Output):
    worker_running: bool
    restored: Annotated[bool, Meta(description="The database is a restored copy, so nothing is sent.")]
    dead_letters: Annotated[
        int | None,
        Meta(description="The unresolved ones, up to 1000. Null without settings:read."),
    ]
    lost_events: Annotated[
        int, Meta(description="Lost in any store and not yet acknowledged, as an upper bound.")
    ]


class SubscriberSummary(Output):
    id: str
    kind: Literal["subscription", "flow", "function"]
    name: str
    topics: list[str]
    enabled: bool
    deleted: bool
    public: bool
    batched: bool
    keeps_responses: bool
    held_until: Timestamp | None


class SubscriberList(Output):
    subscribers: list[SubscriberSummary]


class TableOptions(Output):
    key: list[str]
    exclude: list[str]
    redact: list[str]
    ignore: list[str]
    include: Annotated[list[str] | None, Meta(description="If set, no other column is recorded.")]
    show: list[str]
    withheld: Annotated[list[str], Meta(description="Hidden because they may hold a hidden column's values.")]


class TrackedTable(Output):
    name: str
    resource: str
    healthy: bool
    options: Annotated[TableOptions | None, Meta(description="For operators.")]


class TableFault(Output):
    table: str
    fault: str
    cure: Annotated[str, Meta(description="SQL that mends it.")]
    is_warning: Annotated[
        bool, Meta(description="Writes are still recorded, so the table counts as healthy.")
    ]


class TableList(Output):
    tables: list[TrackedTable]
    faults: Annotated[
        list[TableFault] | None, Meta(description="For operators. May name a table that should be tracked.")
    ]


@operation("events:read")
async def get_event_activity(context: Context, query: ActivityQuery) -> EventActivity:
    """Count events over the last hour, day or week, oldest bucket first."""
    async with context.connection() as connection:
        return EventActivity(
            await fetch_all(connection, EventBucket, QUERIES["event_activity"], _window(context, query))
        )


@operation("settings:read")
async def get_delivery_activity(context: Context, query: DeliveryActivityQuery) -> DeliveryActivity:
    """Count deliveries and failures, and measure lag, over the last hour, day or week."""
    window = _window(context, query) | reach_of(context) | {"subscriber_id": query.subscriber_id}
    async with context.connection() as connection:
        return DeliveryActivity(
            await fetch_all(connection, DeliveryBucket, QUERIES["delivery_activity"], window)
        )


@operation()
async def get_status(context: Context) -> Status:
    """Show whether events are moving, and how many dead letters wait."""
    dead_letters = None
    async with context.connection() as connection:
        if "settings:read" in context.caller.scopes:
            selection = reach_of(context) | {"most": MOST_COUNTED}
            dead_letters = await fetch_value(connection, QUERIES["dead_letters"], selection)
        return Status(
            await fetch_value(connection, QUERIES["worker_running"]),
            await fetch_value(connection, QUERIES["is_restored"]),
            dead_letters,
            await fetch_value(connection, QUERIES["lost_events"]),
        )


@operation("settings:read")
async def list_subscribers(context: Context) -> SubscriberList:
    """Name all that a delivery can belong to: subscriptions, flows and functions, deleted ones too."""
    async with context.connection() as connection:
        return SubscriberList(
            await fetch_all(connection, SubscriberSummary, QUERIES["subscribers"], reach_of(context))
        )


@operation("settings:read")
async def list_tracked_tables(context: Context) -> TableList:
    """List the tracked tables, which all stores share, and their health."""
    async with context.connection() as connection:
        tables = await (await connection.execute(QUERIES["tracked_tables"])).fetchall()
        faults = await fetch_all(connection, TableFault, QUERIES["table_faults"])
    faulty = {each.table for each in faults if not each.is_warning}
    # Options and faults name hidden columns, roles and untracked tables, which no store's vocabulary shows.
    shows_all = context.caller.is_operator
    return TableList(
        [
            TrackedTable(name, resource, name not in faulty, TableOptions(*options) if shows_all else None)
            for name, resource, *options in tables
        ],
        faults if shows_all else None,
    )


def _window(context: Context, query: ActivityQuery) -> dict[str, object]:
    step, count = PERIODS[query.period]
    # A day of an interval follows the session's daylight saving time, and the buckets must not.
    reach = f"{(step * (count - 1)).total_seconds()} seconds"
    return {"store_id": context.store_id, "step": step, "reach": reach}
