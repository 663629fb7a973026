"""Events from rows whose columns are in the order of `rowcast.event_rows`."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from psycopg.rows import TupleRow

from rowcast.adapters.postgres.database import Connection
from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.public import LoggedPublicEvent

# Takes what `rowcast.public_event_json` gives.
public_event_from = msgspec.json.Decoder(LoggedPublicEvent).decode

_CONTEXT = 20


async def fetch_rows(connection: Connection, query: bytes, parameters: Mapping[str, Any]) -> list[TupleRow]:
    # Arrays and times load several times faster in the binary format.
    return await (await connection.execute(query, parameters, binary=True)).fetchall()


def event_from(columns: Sequence[Any]) -> LoggedEvent:
    # `context` is a keyword-only field, so it is taken out of the order.
    event = LoggedEvent(*columns[:_CONTEXT], *columns[_CONTEXT + 1 :])
    if columns[_CONTEXT] is not None:
        event.context = msgspec.Raw(columns[_CONTEXT].encode())
    event.data = msgspec.Raw(columns[6].encode())
    event.previous = msgspec.Raw(columns[8].encode())
    return event
