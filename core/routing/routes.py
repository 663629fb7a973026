"""Which subscribers and aliases an event reaches."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from rowcast.core.delivery.subscribers import Batching
from rowcast.core.events.event import ROW_VERBS, LoggedEvent
from rowcast.core.events.public import Origin
from rowcast.core.events.topics import any_topic_matches, check_pattern, check_topics, topic_matches
from rowcast.core.filters import FilterSource, Predicate, compile_filter, compile_stages

# Bus topics and event types are made up by users, so what is cached for each needs a bound.
_MOST_KINDS_CACHED = 200
_MOST_TYPES_CACHED = 10_000


@dataclass(frozen=True, slots=True)
class Boundary:
    """The commit of a start or a pause, as the Postgres snapshot that was taken then."""

    first_unfinished: int
    running: frozenset[int]
    transaction_id: int

    @classmethod
    def parse(cls, snapshot: str | None, transaction_id: str | None) -> "Boundary | None":
        if snapshot is None or transaction_id is None:
            return None
        _, first_unfinished, running = snapshot.split(":")
        return cls(
            int(first_unfinished), frozenset(map(int, filter(None, running.split(",")))), int(transaction_id)
        )

    def precedes(self, event: LoggedEvent | Origin) -> bool:
        """Whether the event committed after the boundary, or in the boundary's own transaction."""
        transaction_id = int(event.transaction_id)
        return (
            transaction_id >= self.first_unfinished
            or transaction_id == self.transaction_id
            or transaction_id in self.running
        )

    def admits(self, event: LoggedEvent | Origin, owner_id: str) -> bool:
        """Whether a subscriber that started here gets the event. It never gets that of its own creation."""
        is_own_start = event.resource_id == owner_id and int(event.transaction_id) == self.transaction_id
        return self.precedes(event) and not is_own_start


class RouteSource(msgspec.Struct):
    id: str
    store_id: str | None
    kind: str
    topics: list[str]
    filter: FilterSource | None
    bus_topic: str | None
    record_topics: bool
    ordered: bool
    revision: int
    unchecked_url: str | None
    start_snapshot: str | None
    start_transaction_id: str | None
    end_snapshot: str | None
    end_transaction_id: str | None
    batch: dict[str, int] | None = None
    coalesce_ms: int | None = None
    is_public: bool = False
    # Set if the subscription has `deleteOldKeys`.
    key_columns: dict[str, list[str]] | None = None


class AliasSource(msgspec.Struct):
    type: str
    topic: str
    filter: FilterSource | None
    start_snapshot: str | None
    start_transaction_id: str | None


class Route:
    """A subscriber's selection for one period. Raises InvalidInput for a bad topic or filter."""

    __slots__ = (
        "batch",
        "bus_topic",
        "coalesce_ms",
        "end",
        "filter",
        "id",
        "is_public",
        "key_columns",
        "kind",
        "ordered",
        "record_topics",
        "start",
        "store_id",
        "topics",
    )

    def __init__(self, source: RouteSource) -> None:
        check_topics(source.topics)
        self.id = source.id
        self.store_id = source.store_id
        self.kind = source.kind
        self.is_public = source.is_public
        self.key_columns = source.key_columns
        self.topics = source.topics
        self.bus_topic = source.bus_topic
        self.record_topics = source.record_topics
        self.ordered = source.ordered
        self.batch = msgspec.convert(source.batch, Batching) if source.batch else None
        self.coalesce_ms = source.coalesce_ms
        self.filter = compile_stages(source.filter) if source.filter else None
        self.start = Boundary.parse(source.start_snapshot, source.start_transaction_id)
        self.end = Boundary.parse(source.end_snapshot, source.end_transaction_id)

    def delivered_type(self, event_type: str, *, is_row_change: bool) -> str | None:
        """The type under which the topics take such an event, or None if they don't."""
        if any_topic_matches(self.topics, event_type):
            return event_type
        verb = event_type.rpartition(".")[2]
        if self.record_topics and is_row_change and verb in ROW_VERBS:
            return f"record.{verb}" if any_topic_matches(self.topics, f"record.{verb}") else None
        return None


class Alias:
    __slots__ = ("predicate", "start", "topic", "type")

    def __init__(self, source: AliasSource) -> None:
        check_pattern(source.topic, "topic")
        self.type = source.type
        self.topic = source.topic
        self.predicate = compile_filter(source.filter)
        self.start = Boundary.parse(source.start_snapshot, source.start_transaction_id)


# The filter's first clause, the route, and the type to deliver under. Testing that clause first rules most
# routes out without touching the Route object, which is unlikely to be in the CPU's cache.
Candidate = tuple[Predicate | None, Route, str]


class StoreRoutes:
    """A store's routes, indexed by each kind of event as it is first met."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._routes = list(routes)
        self._by_kind: dict[tuple[str, str | None, bool, bool], list[Candidate]] = {}

    def __len__(self) -> int:
        return len(self._routes)

    def candidates(self, event: LoggedEvent) -> list[Candidate]:
        """The routes whose topics take the event, each with the type to deliver it under."""
        is_row_change = event.table is not None and event.alias_of is None
        kind = (event.type, event.bus_topic, is_row_change, event.is_public)
        if (found := self._by_kind.get(kind)) is None:
            if len(self._by_kind) >= _MOST_KINDS_CACHED:
                self._by_kind.clear()
            found = self._by_kind[kind] = [
                (route.filter.first_clause if route.filter else None, route, delivered_type)
                for route in self._routes
                if route.bus_topic == event.bus_topic
                and route.is_public == event.is_public
                and (delivered_type := route.delivered_type(event.type, is_row_change=is_row_change))
            ]
        return found


class Aliases:
    def __init__(self, aliases: Iterable[Alias]) -> None:
        self._aliases = sorted(aliases, key=lambda alias: alias.type)
        self._by_type: dict[str, list[Alias]] = {}

    def candidates(self, event_type: str) -> list[Alias]:
        if (found := self._by_type.get(event_type)) is None:
            if len(self._by_type) >= _MOST_TYPES_CACHED:
                self._by_type.clear()
            found = self._by_type[event_type] = [
                alias
                for alias in self._aliases
                if topic_matches(alias.topic, event_type) and alias.type != event_type
            ]
        return found
