"""Notes and tags on resources."""

import msgspec

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.ids import new_id

QUERIES = load_queries("annotations")
MOST_NOTES_SHOWN = 200
MOST_TAGS_SHOWN = 1000


class NoteRecord(msgspec.Struct, rename="camel"):
    id: str
    text: str
    actor: str
    event_id: str
    created_at: str


async def add_note(connection: Connection, event: LoggedEvent, text: str) -> None:
    await connection.execute(QUERIES["add_note"], {**_origin(event), "id": new_id(), "text": text})


async def change_tags(connection: Connection, event: LoggedEvent, add: list[str], remove: list[str]) -> None:
    await connection.execute(QUERIES["take_turn_at_tags"], _origin(event))
    for query, tags in (("remove_tags", remove), ("add_tags", add)):
        if tags:
            await connection.execute(QUERIES[query], {**_origin(event), "tags": tags})


async def read_notes(
    connection: Connection, store_id: str, resource: str, resource_id: str
) -> list[NoteRecord]:
    """The latest notes, oldest first."""
    selection = {"store_id": store_id, "resource": resource, "resource_id": resource_id}
    notes = await fetch_all(
        connection, NoteRecord, QUERIES["notes"], {**selection, "limit": MOST_NOTES_SHOWN}
    )
    return notes[::-1]


async def read_tags(connection: Connection, store_id: str, resource: str, resource_id: str) -> list[str]:
    selection = {"store_id": store_id, "resource": resource, "resource_id": resource_id}
    return list(await fetch_value(connection, QUERIES["tags"], {**selection, "limit": MOST_TAGS_SHOWN}))


def _origin(event: LoggedEvent) -> dict[str, str | None]:
    return {
        "store_id": event.store_id,
        "resource": event.resource,
        "resource_id": event.resource_id,
        "event_id": event.id,
    }
