"""The echo sink: a receiver inside Rowcast, for seeing what a delivery looks like."""

import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import msgspec
from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import fetch_one
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, Runtime, operation
from rowcast.api.operations.base.inputs import Output, Timestamp
from rowcast.api.operations.subscriptions.all_stores import lists_all_stores
from rowcast.core.encryption import Keyring, is_encrypted, keyring_of
from rowcast.core.errors import InvalidInput, NotAuthenticated
from rowcast.core.events.event import OPERATORS_STORE
from rowcast.core.events.ids import is_id
from rowcast.core.webhooks.kept_answers import HIDDEN
from rowcast.core.webhooks.request_headers import is_reserved
from rowcast.core.webhooks.signing import VerificationError, verify

QUERIES = load_queries("echoes")
KEPT = 20


class Echo(Output):
    delivery_id: str
    event_id: str
    received_at: Timestamp
    headers: dict[str, str]
    body: msgspec.Raw
    # Always true, as a request with a bad signature is not kept.
    signature_valid: bool = True


class EchoList(Output):
    echoes: list[Echo]


class EchoReceipt(Output):
    signature_valid: bool = True


class _Envelope(msgspec.Struct):
    id: str


@dataclass(frozen=True)
class _Origin:
    store_id: str
    event_id: str
    subscriber_id: str
    secrets: list[str]

    def signed(self, body: bytes, headers: Mapping[str, str], keyring: Keyring) -> bool:
        for stored in self.secrets:
            # Whoever has a dump knows the ciphertext, so that must never serve as the key.
            if is_encrypted(secret := keyring.decrypt(stored, self.subscriber_id)):
                continue
            with suppress(VerificationError):
                verify(body, headers, secret, now=time.time())
                return True
        return False


async def receive_echo(runtime: Runtime, headers: Mapping[str, str], body: bytes) -> EchoReceipt:
    """Keeps a request that one of Rowcast's own deliveries signed. `headers` has lower-case names."""
    # Every refusal reads the same, so that a caller can't learn which deliveries exist.
    refusal = NotAuthenticated("The echo sink takes only Rowcast's own deliveries, with a valid signature.")
    # A run of a flow numbers its later requests, as <delivery id>_2, and a batch is <delivery id>_<hash>.
    delivery_id = headers.get("webhook-id", "").partition("_")[0]
    if not is_id(delivery_id):
        raise refusal
    async with runtime.connection() as connection:
        origin = await fetch_one(connection, _Origin, QUERIES["delivery"], {"id": delivery_id})
        if origin is None or not origin.signed(body, headers, keyring_of(runtime.settings)):
            raise refusal
        row = {
            "store_id": origin.store_id,
            "delivery_id": delivery_id,
            "event_id": origin.event_id,
            "other_event_ids": [id for id in _batched_event_ids(body) if id != origin.event_id],
            "headers": Jsonb(_shown_headers(headers, runtime.settings.brand)),
            "body": _json_text(body),
            "kept": KEPT,
        }
        await connection.execute(QUERIES["insert"], row)
        await connection.execute(QUERIES["trim"], row)
    return EchoReceipt()


@operation("settings:read")
async def list_echoes(context: Context) -> EchoList:
    """List the store's last 20 requests to the echo sink, newest first."""
    store_ids = [context.store_id, OPERATORS_STORE] if lists_all_stores(context) else [context.store_id]
    async with context.connection() as connection:
        cursor = await connection.execute(QUERIES["select"], {"store_ids": store_ids, "kept": KEPT})
        rows = await cursor.fetchall()
    return EchoList(
        [Echo(id, event_id, at, headers, msgspec.Raw(body)) for id, event_id, at, headers, body in rows]
    )


def _shown_headers(headers: Mapping[str, str], brand: str) -> dict[str, str]:
    """Keeps values only of the headers that Rowcast sets, as any of a subscription's own may be a secret."""
    prefixes = ("webhook-", f"x-{brand.lower()}-")
    shown = {}
    for name, value in headers.items():
        if not is_reserved(name, brand):
            shown[name] = HIDDEN
        elif name in ("content-type", "user-agent") or name.startswith(prefixes):
            shown[name] = value
    return shown


def _batched_event_ids(body: bytes) -> list[str]:
    try:
        envelopes = msgspec.json.decode(body, type=list[_Envelope])
    except (ValueError, RecursionError):
        return []
    return list(filter(is_id, (envelope.id.removeprefix("evt_") for envelope in envelopes)))


def _json_text(body: bytes) -> str:
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
        return body.decode()
    except (ValueError, RecursionError):
        raise InvalidInput("The body is not JSON.") from None
