"""Write-only values for `{{secrets.NAME}}` in a subscription's headers."""

import re
from typing import Annotated

from msgspec import Meta

from rowcast.adapters.postgres.database import fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Output, Timestamp
from rowcast.core.encryption import keyring_of, named_secret_owner
from rowcast.core.errors import InvalidInput, NotFound
from rowcast.core.webhooks.request_headers import LONGEST_VALUE, check_header_value

QUERIES = load_queries("named_secrets")


class SecretValue(Input):
    value: Annotated[str, Meta(min_length=1, max_length=LONGEST_VALUE)]


class NamedSecret(Output):
    name: str
    updated_at: Timestamp


class SecretList(Output):
    secrets: list[NamedSecret]


@operation("settings:read")
async def list_secrets(context: Context) -> SecretList:
    """List the names of the store's secrets."""
    async with context.connection() as connection:
        return SecretList(
            await fetch_all(connection, NamedSecret, QUERIES["select"], {"store_id": context.store_id})
        )


@operation("settings:write")
async def put_secret(context: Context, name: str, secret: SecretValue) -> NamedSecret:
    """Set a secret. Its value is never shown again."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,80}", name):
        raise InvalidInput("A secret's name is 1 to 80 letters, digits, _ and -.", field="name")
    # HTTP drops the space around a header's value anyway, and a value read from a file ends in a line break.
    value = secret.value.strip()
    if not value:
        raise InvalidInput("The value is blank.", field="value")
    check_header_value(value, "value")
    value = keyring_of(context.runtime.settings).encrypt(value, named_secret_owner(context.store_id, name))
    row = {"store_id": context.store_id, "name": name, "value": value}
    async with context.connection() as connection:
        (saved,) = await fetch_all(connection, NamedSecret, QUERIES["put"], row)
    return saved


async def has_other_value(context: Context, name: str, value: str) -> bool:
    """For the command line only. Over HTTP, it would let a caller test guesses at a secret."""
    async with context.connection() as connection:
        saved = await fetch_value(connection, QUERIES["value"], {"store_id": context.store_id, "name": name})
    owner = named_secret_owner(context.store_id, name)
    return saved is not None and keyring_of(context.runtime.settings).decrypt(saved, owner) != value


@operation("settings:write")
async def delete_secret(context: Context, name: str) -> None:
    """Delete a secret."""
    async with context.connection() as connection:
        if not await fetch_value(connection, QUERIES["delete"], {"store_id": context.store_id, "name": name}):
            raise NotFound("There is no such secret.")
