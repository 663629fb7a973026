"""What the operations on subscriptions and on flows share, as both are rows of one table."""

from dataclasses import replace
from typing import Literal

from msgspec import UNSET, UnsetType

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.webhook.checks import check_secret
from rowcast.api.operations.base import etags
from rowcast.api.operations.base.context import Context
from rowcast.api.operations.subscriptions.public_limits import MOST_IN_A_STORE
from rowcast.api.operations.subscriptions.shapes import Rotation
from rowcast.api.operations.subscriptions.stored_secrets import Columns as Columns
from rowcast.api.operations.subscriptions.stored_secrets import encrypted
from rowcast.core import exact_json
from rowcast.core.encryption import is_encrypted
from rowcast.core.errors import Conflict, InvalidInput, NotFound, PreconditionFailed
from rowcast.core.events.event import OPERATORS_STORE
from rowcast.core.webhooks.signing import new_secret

QUERIES = load_queries("subscribers")

Kind = Literal["subscription", "flow"]


def not_found(kind: Kind) -> NotFound:
    return NotFound(f"There is no such {kind}.")


def reach_of(context: Context) -> Columns:
    """The parameters by which a query keeps to the subscribers that the caller may see."""
    caller = context.caller
    return {"store_id": context.store_id, "public_only": caller.is_portal, "operator": caller.is_operator}


def checked_name(name: str) -> str:
    if not name.strip():
        raise InvalidInput("The name is blank.", field="name")
    return name.strip()


def is_same(given: object, saved: object) -> bool:
    """Compares as JSON: Postgres reorders an object's members, and in Python True equals 1."""
    return exact_json.encode(given, sort=True) == exact_json.encode(saved, sort=True)


def shown_secret(context: Context, row: Columns) -> str | None:
    """None if the caller may not see the signing secret, or if this process lacks its key."""
    may_see = "settings:write" in context.caller.scopes
    return row["secret"] if may_see and not is_encrypted(row["secret"]) else None


def check_catch_up(enabled: bool | UnsetType, catch_up: bool | UnsetType) -> None:
    if catch_up and enabled is not True:
        raise InvalidInput("catchUp goes with `enabled: true`.", field="catchUp")


def skips_missed_events(old: Columns, enabled: bool | UnsetType, catch_up: bool | UnsetType) -> bool:
    """Whether an edit resumes a subscriber without the events that came while it was off.

    By default one that Rowcast disabled catches up, and one that a person paused does not.
    """
    if catch_up is UNSET:
        catch_up = old["disabled_reason"] is not None
    return enabled is True and not old["enabled"] and not catch_up


async def lock_store(context: Context, connection: Connection) -> None:
    """Keeps others from adding a subscription or a flow to the store until this transaction ends."""
    await connection.execute(QUERIES["lock_store"], {"store_id": context.store_id})


async def reserve_place(
    context: Context, connection: Connection, kind: Kind, *, public: bool = False, all_stores: bool = False
) -> None:
    """Refuses if the store is at its limit for this kind. Other creations wait until the transaction ends."""
    if all_stores:
        # These have a limit of their own, and the store that holds the events about them.
        context = replace(context, store_id=OPERATORS_STORE)
        await connection.execute(load_queries("context")["ensure_store"], {"store_id": OPERATORS_STORE})
    await lock_store(context, connection)
    limit = context.runtime.settings.max_subscriptions
    selection = {"store_id": None if all_stores else context.store_id, "kind": kind, "public": public}
    count = await fetch_value(connection, QUERIES["count"], selection)
    if public and count >= MOST_IN_A_STORE:
        raise Conflict(f"A store can have {MOST_IN_A_STORE} public subscriptions. Delete one.")
    if not public and count >= limit:
        raise Conflict(f"A store can have {limit} {kind}s. Delete one, or raise ROWCAST_MAX_SUBSCRIPTIONS.")


async def rotate_secret(context: Context, connection: Connection, row: Columns, rotation: Rotation) -> None:
    """`row` must have been read after `lock_for_edit`."""
    secret = rotation.secret or new_secret()
    check_secret(secret, "secret")
    stored = encrypted(context, row | {"secret": secret})["secret"]
    parameters = {"id": row["id"], "secret": stored, "expire_old": rotation.expire_old}
    await connection.execute(QUERIES["rotate_secret"], parameters)


async def lock_for_edit(
    context: Context, connection: Connection, kind: Kind, subscriber_id: str, if_match: str | None
) -> None:
    """Makes other edits wait for this transaction. Refuses if `if_match` is given and is out of date."""
    selection = {"id": subscriber_id, "kind": kind, **reach_of(context)}
    edit_count = await fetch_value(connection, QUERIES["lock"], selection)
    if edit_count is None:
        raise not_found(kind)
    if if_match is not None and not etags.matches(if_match, etags.make_etag(subscriber_id, edit_count)):
        message = f"The {kind} has been edited since that ETag was read. Read it again, and redo your change."
        raise PreconditionFailed(message)


async def delete(
    context: Context, connection: Connection, kind: Kind, subscriber_id: str, if_match: str | None
) -> None:
    await lock_for_edit(context, connection, kind, subscriber_id, if_match)
    await connection.execute(QUERIES["delete"], {"id": subscriber_id})
