"""Narrows a reading of the log to an actor, a transaction, a period or some words.

All but the words have an index, which a worker may still be building. Until then the reader looks
through the store's events as it does for a filter, and gives short pages with a cursor.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from rowcast.adapters.postgres.database import Connection, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.event import LoggedEvent

QUERIES = load_queries("log_search")


@dataclass(frozen=True)
class Search:
    actor: str | None = None
    transaction_id: str | None = None
    # In UTC. The period includes its start, but not its end.
    start: datetime | None = None
    end: datetime | None = None
    has_words: Callable[[LoggedEvent], bool] | None = None

    def admits(self, event: LoggedEvent) -> bool:
        """Leaves the period to `Searcher.outside_period`."""
        return (
            self.actor in (None, event.actor)
            and self.transaction_id in (None, event.transaction_id)
            and (self.has_words is None or self.has_words(event))
        )


@dataclass(frozen=True)
class Searcher:
    connection: Connection
    search: Search
    ready_indexes: Sequence[str]

    @property
    def parameters(self) -> dict[str, Any]:
        return vars(self.search)

    @property
    def query(self) -> bytes | None:
        """The query that gives the search's next events, if an index serves it."""
        if self.search.transaction_id is not None and "event_log_by_transaction" in self.ready_indexes:
            return QUERIES["by_transaction"]
        if self.search.actor is not None and "event_log_by_actor" in self.ready_indexes:
            return QUERIES["by_actor"]
        return None

    async def outside_period(self, events: Sequence[LoggedEvent]) -> set[str]:
        """The ids of those events that occurred before or after the period."""
        start, end = _as_shown(self.search.start), _as_shown(self.search.end)
        outside = {e.id for e in events if (start and e.occurred_at < start) or (end and e.occurred_at > end)}
        # Events show their times to the millisecond, but are judged by the microsecond.
        if ids := [event.id for event in events if event.occurred_at in (start, end)]:
            parameters = self.parameters | {"ids": ids}
            outside.update(await fetch_value(self.connection, QUERIES["outside_period"], parameters))
        return outside

    async def skip_to_period(
        self, store_id: str, after: str, before: str, *, oldest_first: bool
    ) -> tuple[str, str] | None:
        """Moves a range of ids up to its next event in the period. Gives None if it holds no more."""
        if "event_log_by_hour" not in self.ready_indexes:
            return after, before
        place = {
            "store_id": store_id,
            "cursor": after if oldest_first else before,
            "oldest_first": oldest_first,
        }
        found: str | None = await fetch_value(
            self.connection, QUERIES["next_in_period"], self.parameters | place
        )
        if found is None or not after < found < before:
            return None
        # A range leaves out its ends. An id sorts after its own beginning, and before any longer text.
        return (max(after, found[:-1]), before) if oldest_first else (after, found + "0")


async def begin_search(connection: Connection, search: Search) -> Searcher:
    ready = [] if search == Search() else await fetch_value(connection, load_queries("indexes")["ready"])
    return Searcher(connection, search, ready)


def _as_shown(time: datetime | None) -> str | None:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z") if time else None
