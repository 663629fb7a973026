"""Which exposures an event reaches."""

from collections.abc import Iterable, Iterator

from rowcast.core.events.event import LoggedEvent
from rowcast.core.events.topics import topic_matches
from rowcast.core.exposures.drafts import Draft
from rowcast.core.exposures.rules import ExposureRules, is_own_event
from rowcast.core.filters import compile_filter, subject_of
from rowcast.core.routing.routes import Boundary

_MOST_KINDS_CACHED = 10_000


class Exposure:
    """Raises InvalidInput for a bad filter."""

    __slots__ = ("predicate", "rules", "start")

    def __init__(self, rules: ExposureRules) -> None:
        self.rules = rules
        # One that is switched off matches nothing new. What it has in the lookup queue is still made.
        self.predicate = compile_filter(rules.filter) if rules.is_on else lambda _: False
        self.start = Boundary.parse(rules.start_snapshot, rules.start_transaction_id)

    def takes(self, event: LoggedEvent) -> bool:
        if event.resource != self.rules.resource or event.bus_topic is not None or is_own_event(event):
            return False
        # A wildcard that took aliases too would make two public events of one write.
        if event.alias_of is not None:
            return self.rules.topic == event.type
        return topic_matches(self.rules.topic, event.type)


class Exposures:
    def __init__(self, exposures: Iterable[Exposure] = ()) -> None:
        self._exposures = sorted(exposures, key=lambda exposure: exposure.rules.type)
        self.rules = {exposure.rules.type: exposure.rules for exposure in self._exposures}
        self._by_kind: dict[tuple[object, ...], list[Exposure]] = {}

    def __bool__(self) -> bool:
        return bool(self._exposures)

    def drafts(self, event: LoggedEvent) -> Iterator[tuple[ExposureRules, Draft]]:
        if candidates := self._candidates(event):
            subject = subject_of(event)
            for exposure in candidates:
                is_wanted = exposure.predicate(subject) and (
                    not exposure.start or exposure.start.precedes(event)
                )
                if is_wanted and (draft := exposure.rules.draft(event)):
                    yield exposure.rules, draft

    def _candidates(self, event: LoggedEvent) -> list[Exposure]:
        kind = (
            event.type,
            event.resource,
            event.table,
            event.bus_topic is None,
            event.alias_of is None,
            event.aliased_type,
        )
        if (found := self._by_kind.get(kind)) is None:
            if len(self._by_kind) >= _MOST_KINDS_CACHED:
                self._by_kind.clear()
            found = self._by_kind[kind] = [each for each in self._exposures if each.takes(event)]
        return found
