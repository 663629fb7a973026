"""Encrypts the secrets in Rowcast's tables in place, and counts how they are stored.

None of this is an edit: it records no event, and changes neither `updatedAt` nor an endpoint's health.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from psycopg.types.json import Jsonb

from rowcast.adapters.postgres.database import Connection, indexed_transaction
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.encryption import Keyring, is_encrypted, key_id_of

QUERIES = load_queries("encryption")

SETTINGS_TABLES = ("subscribers", "secrets")
RUN_TABLES = ("pending_deliveries", "finished_deliveries")
# The key id that the view `stored_secrets` gives to plain text.
PLAIN = ""
VALUES_PER_READ = 10_000
# The rows stay locked until their transaction ends, and deliveries may be waiting for them.
ROWS_PER_TRANSACTION = 200


@dataclass
class SecretCounts:
    on_first_key: int = 0
    on_other_keys: int = 0
    plain: int = 0
    # For each reason why decrypting failed, how many secrets of each owner it failed for.
    unreadable: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


async def count_secrets(connection: Connection, keyring: Keyring) -> SecretCounts:
    """Tries to decrypt every secret. One that fails is counted only if deliveries need it."""
    counts = SecretCounts()
    async for owner, value, is_needed in connection.cursor().stream(QUERIES["select_all"]):
        if not is_encrypted(value):
            counts.plain += 1
        elif is_encrypted(keyring.decrypt(value, owner)):
            if is_needed:
                counts.unreadable[keyring.explain_failure(value)][owner] += 1
        elif key_id_of(value) == keyring.key_ids[0]:
            counts.on_first_key += 1
        else:
            counts.on_other_keys += 1
    return counts


async def tidy_secrets(connection: Connection, keyring: Keyring) -> None:
    """Drops the replaced secrets that have expired, and encrypts those that were stored as plain text."""
    await connection.execute(QUERIES["drop_expired_secrets"])
    # Runs are many, and are searched only when there is a sign that keys have just been set.
    if keyring.key_ids and await _rewrap(connection, keyring, SETTINGS_TABLES, [PLAIN]):
        await _rewrap(connection, keyring, RUN_TABLES, [PLAIN])


async def rewrap_secrets(connection: Connection, keyring: Keyring) -> int:
    """Moves all that it can to the first key, and returns how many. It passes over locked rows."""
    return await _rewrap(connection, keyring, SETTINGS_TABLES + RUN_TABLES, [PLAIN, *keyring.key_ids[1:]])


async def _rewrap(connection: Connection, keyring: Keyring, tables: Sequence[str], key_ids: list[str]) -> int:
    total = 0
    for table in tables:
        selection = {"table_name": table, "key_ids": key_ids, "limit": VALUES_PER_READ}
        while True:
            found = await (await connection.execute(QUERIES["select_by_key"], selection)).fetchall()
            moved = await _swap(connection, keyring, table, found)
            total += moved
            if not moved or len(found) < VALUES_PER_READ:
                break
    return total


async def _swap(
    connection: Connection, keyring: Keyring, table: str, found: list[tuple[str, str, str]]
) -> int:
    """Replaces a value only where it is still what was read, so an edit in between is never undone."""
    swaps: defaultdict[str, dict[str, str]] = defaultdict(dict)
    secret_counts: Counter[str] = Counter()
    for row_id, owner, stored in found:
        if not is_encrypted(plain := keyring.decrypt(stored, owner)):
            swaps[row_id][hashlib.sha256(stored.encode()).hexdigest()] = keyring.encrypt(plain, owner)
            secret_counts[row_id] += 1
    moved, rows = 0, iter(swaps.items())
    while batch := dict(islice(rows, ROWS_PER_TRANSACTION)):
        async with indexed_transaction(connection):
            cursor = await connection.execute(QUERIES[f"swap_in_{table}"], {"rows": Jsonb(batch)})
            moved += sum(secret_counts[row_id] for (row_id,) in await cursor.fetchall())
    return moved
