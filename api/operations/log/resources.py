"""One resource: its history, and its state at a time."""

from datetime import datetime
from typing import Annotated

import msgspec
import psycopg
from msgspec import UNSET, Meta, UnsetType

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.log_reader import Selection, read_page
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.targets.flow.annotations import NoteRecord, read_notes, read_tags
from rowcast.api.operations.base.context import Context, operation
from rowcast.api.operations.base.inputs import Input, Output, Timestamp
from rowcast.api.operations.base.positions import Cursor, check_cursor, read_time
from rowcast.api.operations.log.events import EventLimit
from rowcast.core.errors import Conflict, NotFound
from rowcast.core.events.event import ShownEvent
from rowcast.core.events.ids import BEFORE_ALL_IDS

QUERIES = load_queries("resources")


class ResourceQuery(Input):
    at: Annotated[Timestamp, Meta(description="The time of `state`. By default now.")] | None = None
    since: Cursor = BEFORE_ALL_IDS
    limit: EventLimit = 50


class Resource(Output):
    """It has either `state`, which is null after a deletion, or `stateError`, which says why it has none."""

    resource: str
    resource_id: str
    history: Annotated[list[ShownEvent], Meta(description="Oldest first, without aliases.")]
    next_cursor: Annotated[str | None, Meta(description="The next `since`.")]
    notes: list[NoteRecord]
    tags: list[str]
    state: msgspec.Raw | UnsetType = UNSET
    state_error: str | UnsetType = UNSET


@operation("events:read")
async def get_resource(context: Context, resource: str, resource_id: str, query: ResourceQuery) -> Resource:
    """Get a resource's history, notes, tags and state.

    With `at`, a state that the log can't tell is an error.
    """
    check_cursor(query.since, "since")
    at = None if query.at is None else read_time(query.at, "at")
    async with context.connection() as connection:
        typed = {"resource": resource, "resource_id": resource_id}
        resource_id = await fetch_value(connection, QUERIES["recorded_id"], typed)
        selection = Selection(
            context.store_id, None, resource, resource_id, without_bus=True, without_aliases=True
        )
        page = await read_page(connection, selection, since=query.since, before=None, limit=query.limit)
        notes = await read_notes(connection, context.store_id, resource, resource_id)
        tags = await read_tags(connection, context.store_id, resource, resource_id)
        if not (page.scanned or notes or tags) and query.since == BEFORE_ALL_IDS:
            raise NotFound("The log holds no event of this resource.")
        history = [event.public() for event in page.events]
        found = Resource(resource, resource_id, history, page.more_from, notes, tags)
        try:
            found.state = await read_state(connection, selection, at)
        except (NotFound, Conflict) as error:
            if at:
                raise
            found.state_error = error.message
    return found


async def read_state(connection: Connection, selection: Selection, at: datetime | None) -> msgspec.Raw:
    try:
        return msgspec.Raw(await fetch_value(connection, QUERIES["state_at"], {**vars(selection), "at": at}))
    except psycopg.errors.NoDataFound:
        raise NotFound("The log holds no state of this resource by that time.", field="at") from None
    except psycopg.errors.DataException as error:
        raise Conflict(f"{error.diag.message_primary}.", field="at") from None
