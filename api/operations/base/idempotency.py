"""Idempotency keys, which let a client repeat a create without making a second object."""

import hashlib
import hmac
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context
from rowcast.core import exact_json
from rowcast.core.errors import Conflict, NotFound

QUERIES = load_queries("idempotency")
HEADER = "Idempotency-Key"


@dataclass(frozen=True)
class IdempotencyKey:
    """A key as a face received it, with the request that it came with."""

    text: str = field(repr=False)
    route: str
    body: Mapping[str, Any] = field(repr=False)


async def take_key(
    context: Context, connection: Connection, key: IdempotencyKey | None, new_id: str
) -> str | None:
    """The id of the object that an earlier request with this key created, if there was one.

    Otherwise the key now stands for `new_id`. Call this in the transaction that creates the object, so that
    a request which fails leaves its key free.
    """
    if key is None:
        return None
    row = _row(context, key, new_id)
    if await fetch_value(connection, QUERIES["take"], row):
        return None
    earlier_id: str | None = await fetch_value(connection, QUERIES["earlier_id"], row)
    if earlier_id is None:
        message = "This idempotency key was used with another body in the last 24 hours. Use a new key."
        raise Conflict(message, field=HEADER)
    return earlier_id


async def repoint_key(context: Context, connection: Connection, key: IdempotencyKey, new_id: str) -> None:
    """Makes a key that `take_key` found in use stand for an object that replaces the earlier one."""
    await connection.execute(QUERIES["repoint"], _row(context, key, new_id))


@contextmanager
def reading_earlier_object() -> Iterator[None]:
    """Explains a missing object, since a 404 from a create would read as a wrong path."""
    try:
        yield
    except NotFound:
        message = "What this idempotency key created has been deleted. Use a new key to create it again."
        raise Conflict(message, field=HEADER) from None


def _row(context: Context, key: IdempotencyKey, object_id: str) -> dict[str, object]:
    owned_key = exact_json.encode([context.caller.actor, context.store_id, key.route, key.text])
    # The prefix matters: HMAC replaces a long key with its SHA-256, which must not be the stored hash.
    key_hash = hashlib.sha256(b"key:" + owned_key).digest()
    body_digest = hmac.digest(owned_key, exact_json.encode(key.body, sort=True), "sha256")
    return {"key_hash": key_hash, "body_digest": body_digest, "object_id": object_id}
