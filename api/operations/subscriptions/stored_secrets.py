"""Decrypts a subscription's or flow's secrets when its row is read, and encrypts them when it is saved."""

from collections.abc import Callable
from typing import Any

from msgspec import structs

from rowcast.adapters.postgres.database import Connection, fetch_documents
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context
from rowcast.core.encryption import keyring_of
from rowcast.core.errors import Conflict
from rowcast.core.flows import HttpAction
from rowcast.core.webhooks.credentials import SECRET_MEMBERS, Credentials
from rowcast.core.webhooks.subscribers import WebhookSubscriber

# A row of rowcast.subscribers, or a part of one, by column name.
Columns = dict[str, Any]


def convert_secrets(columns: Columns, convert: Callable[[str, str], str]) -> Columns:
    """A copy in which each secret has been passed through `convert(path, value)`."""
    converted = {name: convert(name, columns[name]) for name in ("secret", "bearer") if columns.get(name)}
    result = columns | converted
    if "headers" in columns:
        result["headers"] = {
            name: convert(f"headers.{name}", value) for name, value in columns["headers"].items()
        }
    for name, member in SECRET_MEMBERS.items():
        if columns.get(name):
            result[name] = columns[name] | {member: convert(name, columns[name][member])}
    if "actions" in columns:
        result["actions"] = [
            structs.replace(action, bearer=convert(f"actions[{index}]", action.bearer))
            if isinstance(action, HttpAction) and action.bearer
            else action
            for index, action in enumerate(columns["actions"])
        ]
    return result


def decrypted(context: Context, row: Columns) -> Columns:
    """Secrets that can't be decrypted stay encrypted. `stored_forms` is added, for `encrypted` to use."""
    keyring = keyring_of(context.runtime.settings)
    stored_forms = {}

    def decrypt(path: str, stored: str) -> str:
        value = keyring.decrypt(stored, row["id"])
        stored_forms[path] = {value: stored}
        return value

    return convert_secrets(row, decrypt) | {"stored_forms": stored_forms}


def encrypted(context: Context, columns: Columns) -> Columns:
    """An unchanged secret keeps its stored form. A new ciphertext would look like an edit to the triggers."""
    keyring = keyring_of(context.runtime.settings)

    def encrypt(path: str, value: str) -> str:
        return stored_form(columns, path, value) or keyring.encrypt(value, columns["id"])

    return convert_secrets(columns, encrypt)


def stored_form(row: Columns, path: str, value: str) -> str | None:
    """How the secret at `path` was stored, if `decrypted` found this value there."""
    stored_forms: dict[str, dict[str, str]] = row.get("stored_forms", {})
    return stored_forms.get(path, {}).get(value)


async def check_decryptable(context: Context, connection: Connection, subscription_id: str) -> None:
    """Refuses if this process can't decrypt a secret that the subscription's requests need."""
    query, selection = load_queries("ping")["subscription"], {"id": subscription_id}
    for subscriber in await fetch_documents(connection, WebhookSubscriber, query, selection):
        if fault := Credentials(subscriber, keyring_of(context.runtime.settings)).fault:
            raise Conflict(f"Nothing can be sent, because a secret of this subscription {fault}.")
