"""Moving the stored secrets to the first encryption key."""

import asyncio
from dataclasses import dataclass

from rowcast.adapters.postgres.stored_secrets import SecretCounts, count_secrets, rewrap_secrets
from rowcast.api.operations.base.context import Context, operation
from rowcast.core.encryption import VARIABLE, keyring_of
from rowcast.core.errors import InvalidInput

# How often, and how far apart, it goes back for rows that were locked.
PASSES = 10
PAUSE_SECONDS = 0.3


@dataclass(frozen=True)
class Rewrapped:
    moved: int
    afterwards: SecretCounts


@operation("settings:write", operator=True)
async def rewrap(context: Context) -> Rewrapped:
    """Encrypts every store's secrets with the first key. Safe beside running workers, and to run again."""
    keyring = keyring_of(context.runtime.settings)
    if not keyring.key_ids:
        raise InvalidInput(f"Set {VARIABLE} first. `rowcast keys generate` prints a key.", field=VARIABLE)
    moved = 0
    async with context.connection() as connection:
        for _ in range(PASSES):
            moved += await rewrap_secrets(connection, keyring)
            counts = await count_secrets(connection, keyring)
            if not counts.plain and not counts.on_other_keys:
                break
            await asyncio.sleep(PAUSE_SECONDS)
    return Rewrapped(moved, counts)
