"""Where the deletion of an old key belongs in an ordered subscription's line."""

import msgspec

from rowcast.adapters.postgres.database import Connection, indexed_transaction
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.old_keys import old_key_deletion
from rowcast.core.routing.batch_plan import ordering_key


async def old_ordering_keys(connection: Connection, dead_letter_ids: list[str]) -> dict[str, str]:
    """For those that delete an old key: that key's ordering key, as their event has the new one."""
    async with indexed_transaction(connection):
        cursor = await connection.execute(load_queries("old_keys")["dead_letters"], {"ids": dead_letter_ids})
    return {
        id: ordering_key(deletion.store_id, deletion.resource, deletion.resource_id)
        for id, event, key_columns in await cursor.fetchall()
        if (deletion := old_key_deletion(msgspec.json.decode(event, type=LoggedEvent), key_columns))
    }
