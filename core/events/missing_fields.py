"""Finds the fields that a filter or a template names, and that none of its events can have."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from rowcast.core.events.event import ROW_VERBS
from rowcast.core.events.topics import topic_matches

# Bounding adds this to `data` when it drops a field.
_MARKER = "_truncated"


@dataclass(frozen=True)
class Source:
    """Where events of one type come from, and their fields. An emitted type has no table."""

    table: str | None
    fields: frozenset[str]


class RowEventTypes:
    """The types whose fields are a tracked table's columns: the table's own, and their aliases."""

    def __init__(self, tables: Iterable[tuple[str, Source]], alias_topics: Mapping[str, str]) -> None:
        self._own = [
            (f"{resource}.{verb}", source) for resource, source in tables for verb in (*ROW_VERBS, "snapshot")
        ]
        self._aliases = [
            (alias, source)
            for alias, topic in alias_topics.items()
            for type, source in self._own
            if topic_matches(topic, type)
        ]
        self._selected: dict[tuple[str, bool], frozenset[Source]] = {}

    def selected_by(self, pattern: str, *, record_topics: bool) -> frozenset[Source]:
        """With `record_topics`, `record.<verb>` stands for any tracked table, as on the v1 routes."""
        key = (pattern, record_topics)
        if key not in self._selected:
            if record_topics and pattern.startswith("record."):
                pattern = "*" + pattern.removeprefix("record")
            self._selected[key] = frozenset(
                source for type, source in self._own + self._aliases if topic_matches(pattern, type)
            )
        return self._selected[key]

    def find_missing(
        self,
        fields: Collection[str],
        topics: Iterable[str],
        emitted: Mapping[str, frozenset[str]],
        *,
        record_topics: bool = False,
    ) -> tuple[list[str], list[str]]:
        """The fields that no selected event has, and the tables that the topics select.

        `emitted` has the fields last seen in each type that comes from no table. Topics that select no table
        give nothing, as an application may emit whatever fields it likes.
        """
        sources: set[Source] = set()
        for pattern in topics:
            sources |= self.selected_by(pattern, record_topics=record_topics)
            sources |= {Source(None, seen) for type, seen in emitted.items() if topic_matches(pattern, type)}
        tables = sorted({source.table for source in sources if source.table})
        missing = [name for name in fields if name != _MARKER and all(name not in s.fields for s in sources)]
        return sorted(missing) if tables else [], tables
