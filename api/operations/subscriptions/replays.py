"""Delivering a range of the log again."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from msgspec import Meta

from rowcast.adapters.postgres.database import Connection, fetch_one, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.idempotency import IdempotencyKey, repoint_key, take_key
from rowcast.api.operations.base.inputs import Input
from rowcast.api.operations.base.positions import Position, check_not_expired, read_position
from rowcast.api.operations.subscriptions import subscribers
from rowcast.api.operations.subscriptions.delivery_shapes import Replay, ReplayProgress
from rowcast.api.operations.subscriptions.subscriptions import find_subscription
from rowcast.core.errors import Conflict, Expired, InvalidInput, NotFound
from rowcast.core.events.ids import AFTER_ALL_IDS, BEFORE_ALL_IDS, lowest_id_at

QUERIES = load_queries("replay_requests")
EPOCH = datetime.fromtimestamp(0, UTC)
# An id is minted after its event occurred, but maybe by a clock that is behind.
CLOCK_SKEW = timedelta(hours=1)
# Anything else is no replay's id, and might not fit a bigint.
REPLAY_ID = re.compile("[0-9]{1,18}")


class ReplayRange(Input):
    since: Position | Literal[0]
    before: Position | None = None
    only_missing: Annotated[bool, Meta(description="Skip events that are delivered or pending.")] = False


@operation("settings:write", portal=True)
async def replay_subscription(
    context: Context,
    subscription_id: str,
    wanted: ReplayRange,
    *,
    idempotency_key: IdempotencyKey | None = None,
) -> Replay:
    """Make new deliveries for the logged events in a range that match the subscription as it is now."""
    async with context.transaction() as connection:
        await find_subscription(context, connection, subscription_id)
        replay_id = await queue_replay(context, connection, subscription_id, wanted, idempotency_key)
    return Replay(replay_id, subscription_id, str(wanted.since), wanted.before, wanted.only_missing)


@operation("settings:read", portal=True)
async def get_replay(context: Context, replay_id: str) -> ReplayProgress:
    """Show how far a replay has come. It is kept for a week after it is done."""
    if REPLAY_ID.fullmatch(replay_id):
        selection = {"id": int(replay_id), **subscribers.reach_of(context)}
        async with context.connection() as connection:
            if progress := await fetch_one(connection, ReplayProgress, QUERIES["progress"], selection):
                return progress
    raise NotFound("There is no such replay.")


async def queue_replay(
    context: Context,
    connection: Connection,
    subscriber_id: str,
    wanted: ReplayRange,
    key: IdempotencyKey | None,
) -> str:
    """Gives the replay's id. The caller must have found the subscription or flow in its store."""
    # The body alone doesn't say whose replay it is.
    key = key and replace(key, route=f"{key.route} {subscriber_id}")
    # The key is taken before the replay has an id, so that a repeat isn't refused as a second replay.
    if earlier_id := await take_key(context, connection, key, subscriber_id):
        return earlier_id
    if context.caller.is_portal:
        await subscribers.lock_store(context, connection)
        if await fetch_value(connection, QUERIES["has_public_replay"], {"store_id": context.store_id}):
            raise Conflict("Another replay is under way. Try again when it is done.")
    replay_id = await _insert_replay(context, connection, subscriber_id, wanted)
    if key:
        await repoint_key(context, connection, key, replay_id)
    return replay_id


async def _insert_replay(
    context: Context, connection: Connection, subscriber_id: str, wanted: ReplayRange
) -> str:
    since = read_position(str(wanted.since), "since")
    before = None if wanted.before is None else read_position(wanted.before, "before")
    if type(since) is type(before) and str(before) <= str(since):
        raise InvalidInput("before must come after since.", field="before")
    cursor = await connection.execute(QUERIES["bounds"], {"id": subscriber_id, "store_id": context.store_id})
    ((events_expired, deliveries_expired),) = await cursor.fetchall()
    if isinstance(since, str):
        check_not_expired(since, events_expired)
    start = max(since if isinstance(since, str) else lowest_id_at(since), events_expired or BEFORE_ALL_IDS)
    if wanted.only_missing and deliveries_expired and start < deliveries_expired:
        raise Expired(
            "The delivery records for this range have expired, so what is missing can't be told. "
            f"Replay since {deliveries_expired}, or without onlyMissing.",
            field="onlyMissing",
        )
    replay = {
        "id": subscriber_id,
        "after_id": since if isinstance(since, str) else lowest_id_at(max(since, EPOCH) - CLOCK_SKEW),
        "before_id": before if isinstance(before, str) else AFTER_ALL_IDS,
        "occurred_from": since if isinstance(since, datetime) else None,
        "occurred_before": before if isinstance(before, datetime) else None,
        "only_missing": wanted.only_missing,
    }
    replay_id: str = await fetch_value(connection, QUERIES["insert"], replay)
    return replay_id
