"""What one exposure takes from an event."""

import re

import msgspec

from rowcast.core.events.event import LoggedEvent
from rowcast.core.exposures.drafts import Draft, Fields, decode_fields, is_made_of, key_text, only
from rowcast.core.filters import FilterSource

_NULL = msgspec.Raw(b"null")
_OWN_TYPES = re.compile(
    r"(subscription|flow)\.(created|updated|deleted)|delivery\.failed|flow\.run_(started|paused|completed|failed)"
)


class ExposureRules(msgspec.Struct, frozen=True):
    """An exposure as it applies to its tables now. See `rowcast.exposure_in_force`."""

    type: str
    topic: str
    resource: str
    filter: FilterSource | None
    key: str | None
    source_fields: list[str]
    shows_source_id: bool
    # Whether it has a filter, or its topic is an alias that has one.
    is_filtered: bool = False
    lookup: str | None = None
    lookup_key: list[str] | None = None
    lookup_fields: list[str] = []
    lookup_by_store: bool = False
    lookup_problem: str | None = None
    start_snapshot: str | None = None
    start_transaction_id: str | None = None
    is_on: bool = True

    def draft(self, event: LoggedEvent) -> Draft | None:
        """The event's listed fields, or None if it is an update that customers would see nothing of."""
        changed = [name for name in event.changed if name in self.source_fields]
        # The stand-in for a capture fault has an empty `changed`, and may stand for a change to any field.
        if event.changed and not changed and not self.is_filtered:
            return None
        verb = (event.aliased_type or event.type).rpartition(".")[2]
        # A truncation's data is the name of a partition, which a listed column may share its name with.
        is_truncation = event.table is not None and verb == "truncated"
        row = {} if is_truncation else _readable(event.data)
        data = only(row, self.source_fields)
        return Draft(
            event.store_id,
            self.type,
            event.occurred_at,
            data,
            changed,
            only(_readable(event.previous), changed) if changed else {},
            event.truncated,
            event.transaction_id,
            event.resource,
            event.resource_id,
            # Looking up an erased row would put its data back into the log.
            has_row=event.resource_id is not None and verb != "erased",
            resource_id=event.resource_id if self._may_show_id(event, row) else None,
        )

    def narrow(self, draft: Draft) -> None:
        """Drops the fields that were hidden or unlisted while the draft waited. The view's start as null."""
        draft.changed = [name for name in draft.changed if name in self.source_fields]
        draft.data = only(draft.data, self.source_fields) | dict.fromkeys(self.lookup_fields, _NULL)
        draft.previous = only(draft.previous, draft.changed)

    def add_looked_up(self, draft: Draft, row: Fields, *, is_cut: bool) -> None:
        """A field that was dropped from an oversized row is left out, as null would say that it is empty."""
        draft.data = only(draft.data, self.source_fields) | only(row, self.lookup_fields)
        draft.truncated |= is_cut

    def resource_id(self, draft: Draft) -> str | None:
        if self.key is not None:
            return key_text(draft.data.get(self.key))
        return draft.resource_id if self.shows_source_id else None

    def _may_show_id(self, event: LoggedEvent, row: Fields) -> bool:
        if self.key is not None or event.resource_id is None or not self.shows_source_id:
            return False
        if event.table is None or not row:
            return True
        # The table may have had another key when the row was written, with columns that aren't listed.
        return is_made_of(event.resource_id, only(row, self.source_fields))


def is_own_event(event: LoggedEvent) -> bool:
    """Whether Rowcast recorded it. A table may be tracked under the same resource, such as `subscription`."""
    return event.table is None and _OWN_TYPES.fullmatch(event.aliased_type or event.type) is not None


def _readable(document: msgspec.Raw) -> Fields:
    try:
        return decode_fields(document)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        # One unreadable event must not stop the matcher for all the others.
        return {}
