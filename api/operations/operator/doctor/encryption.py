"""Checks that the stored secrets are encrypted, and that the keys decrypt them."""

from collections.abc import AsyncIterator, Collection

from rowcast.adapters.postgres.database import Connection
from rowcast.adapters.postgres.stored_secrets import QUERIES, count_secrets
from rowcast.api.operations.operator.doctor.findings import MOST_NAMED, Finding, Installation
from rowcast.core.encryption import VARIABLE, keyring_of

SET_KEYS = f"To encrypt them, set {VARIABLE} to a key from `rowcast keys generate`."


async def check_encryption(installation: Installation) -> AsyncIterator[Finding]:
    keyring = keyring_of(installation.settings)
    counts = await count_secrets(installation.connection, keyring)
    for reason, owners in counts.unreadable.items():
        yield Finding(
            "fault",
            f"Deliveries wait, spending no attempts, because a secret that they need {reason}. "
            f"Affected: {await _describe(installation.connection, owners)}.",
            f"Add any missing key to {VARIABLE} and restart the workers. If it is lost, rotate the signing "
            "secrets, and set the credentials, header values and named secrets again.",
        )
    if counts.unreadable:
        return
    if not keyring.key_ids and counts.plain:
        yield Finding("warning", "Secrets are stored as plain text, so a dump reveals them.", SET_KEYS)
    elif not keyring.key_ids:
        yield Finding("ok", "No secrets are stored yet.", SET_KEYS)
    elif counts.plain or counts.on_other_keys:
        yield Finding(
            "warning",
            f"Not all secrets are on the first key. Plain text: {counts.plain}. "
            f"On other keys: {counts.on_other_keys}.",
            "Once every server and worker has the same keys, run `rowcast keys rewrap`.",
        )
    else:
        yield Finding("ok", f"Secrets are encrypted with the key {keyring.key_ids[0]}.")


async def _describe(connection: Connection, owners: Collection[str]) -> str:
    named = sorted(owners)[:MOST_NAMED]
    descriptions = {}
    async for id, kind, name, store_id in await connection.execute(
        QUERIES["describe_subscribers"], {"ids": named}
    ):
        descriptions[id] = f"the {kind} {name}{f' in store {store_id}' if store_id else ''} ({id})"
    for owner in named:
        # Any other owner is a named secret's, as `named_secret_owner` writes it.
        name, _, store_id = owner.partition("/")
        descriptions.setdefault(owner, f"the named secret {name} in store {store_id}")
    more = f" and {len(owners) - len(named)} more" if len(owners) > len(named) else ""
    return ", ".join(descriptions.values()) + more
