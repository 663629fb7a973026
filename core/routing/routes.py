"""Which subscribers and aliases an event reaches."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from rowcast.core.events.event import ROW_VERBS, LoggedEvent
from rowcast.core.events.topics import any_topic_matches, check_pattern, check_topics, topic_matches
from rowcast.core.filters import FilterSource, Predicate, compile_filter, compile_stages


@dataclass(frozen=True, slots=True)
class Start:
    """The moment from which events count, as the Postgres snapshot that was taken then."""

    first_unfinished: int
    running: frozenset[int]
    transaction_id: int

    @classmethod
    def parse(cls, snapshot: str | None, transaction_id: str | None) -> "Start | None":
        if snapshot is None or transaction_id is None:
            return None
        _, first_unfinished, running = snapshot.split(":")
        return cls(
            int(first_unfinished), frozenset(map(int, filter(None, running.split(",")))), int(transaction_id)
        )

    def admits(self, event: LoggedEvent, owner_id: str) -> bool:
        transaction_id = int(event.transaction_id)
        if transaction_id == self.transaction_id:
            # The starting transaction's own writes count, but nobody is told of their own creation.
            return event.resource_id != owner_id
        return transaction_id >= self.first_unfinished or transaction_id in self.running


class RouteSource(msgspec.Struct):
    id: str
    store_id: str | None
    topics: list[str]
    filter: FilterSource | None
    bus_topic: str | None
    record_topics: bool
    ordered: bool
    revision: int
    unchecked_url: str | None
    start_snapshot: str | None
    start_transaction_id: str | None


class AliasSource(msgspec.Struct):
    type: str
    topic: str
    filter: FilterSource | None
    start_snapshot: str | None
    start_transaction_id: str | None


class Route:
    """A subscriber's selection, compiled. Raises InvalidInput if its topics or filter are bad."""

    __slots__ = ("bus_topic", "filter", "id", "ordered", "record_topics", "start", "topics")

    def __init__(self, source: RouteSource) -> None:
        check_topics(source.topics)
        self.id = source.id
        self.topics = source.topics
        self.bus_topic = source.bus_topic
        self.record_topics = source.record_topics
        self.ordered = source.ordered
        self.filter = compile_stages(source.filter) if source.filter else None
        self.start = Start.parse(source.start_snapshot, source.start_transaction_id)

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
        self.start = Start.parse(source.start_snapshot, source.start_transaction_id)


# The filter's first clause leads, so that a route which it rules out is never fetched from memory.
Candidate = tuple[Predicate | None, Route, str]


class StoreRoutes:
    """A store's routes, indexed by each kind of event as it is first met."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._routes = list(routes)
        self._by_kind: dict[tuple[str, str | None, bool], list[Candidate]] = {}

    def candidates(self, event: LoggedEvent) -> list[Candidate]:
        """The routes whose topics take the event, each with the type to deliver it under."""
        is_row_change = event.table is not None and event.alias_of is None
        kind = (event.type, event.bus_topic, is_row_change)
        if (found := self._by_kind.get(kind)) is None:
            found = self._by_kind[kind] = [
                (route.filter.first_clause if route.filter else None, route, delivered_type)
                for route in self._routes
                if route.bus_topic == event.bus_topic
                and (delivered_type := route.delivered_type(event.type, is_row_change=is_row_change))
            ]
        return found


class Aliases:
    def __init__(self, aliases: Iterable[Alias]) -> None:
        self._aliases = sorted(aliases, key=lambda alias: alias.type)
        self._by_type: dict[str, list[Alias]] = {}

    def candidates(self, event_type: str) -> list[Alias]:
        if (found := self._by_type.get(event_type)) is None:
            found = self._by_type[event_type] = [
                alias
                for alias in self._aliases
                if topic_matches(alias.topic, event_type) and alias.type != event_type
            ]
        return found
