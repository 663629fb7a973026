"""A public event before it has an id."""

from collections.abc import Collection

import msgspec

from rowcast.core.events.public import LoggedPublicEvent, Origin

Fields = dict[str, msgspec.Raw]
decode_fields = msgspec.json.Decoder(Fields).decode
_decode_parts = msgspec.json.Decoder(list[msgspec.Raw]).decode


class Draft(msgspec.Struct, gc=False):
    """The fields are named as the columns of `rowcast.public_events` and `rowcast.lookup_queue`."""

    store_id: str
    type: str
    occurred_at: str
    data: Fields
    changed: list[str]
    previous: Fields
    truncated: bool
    transaction_id: str
    source_resource: str
    source_resource_id: str | None
    has_row: bool
    # Until the draft is published, this is the source's id if it may be shown.
    resource_id: str | None = None
    id: str = ""

    @property
    def origin(self) -> Origin:
        return Origin(self.transaction_id, self.source_resource, self.source_resource_id)

    def as_event(self) -> LoggedPublicEvent:
        return LoggedPublicEvent(
            id=self.id,
            type=self.type,
            resource=self.type.partition(".")[0],
            resource_id=self.resource_id,
            occurred_at=self.occurred_at,
            actor="",
            data=msgspec.Raw(msgspec.json.encode(self.data)),
            changed=self.changed,
            previous=msgspec.Raw(msgspec.json.encode(self.previous)),
            table=None,
            transaction_id="",
            truncated=self.truncated,
            store_id=self.store_id,
        )


def only(fields: Fields, names: Collection[str]) -> Fields:
    return {name: fields[name] for name in names if name in fields}


def key_text(value: msgspec.Raw | None) -> str | None:
    """A field's value as a resource id: a string without its quotes, and anything else as its JSON."""
    text = "null" if value is None else str(value, "utf-8")
    if text.startswith('"'):
        return msgspec.json.decode(text, type=str)
    return None if text == "null" else text


def is_made_of(resource_id: str, fields: Fields) -> bool:
    """Whether the id is one of the fields' values or, for a composite key, an array of them."""
    if any(key_text(value) == resource_id for value in fields.values()):
        return True
    try:
        parts = _decode_parts(resource_id)
    except (msgspec.DecodeError, RecursionError):
        return False
    return set(map(key_text, parts)) <= set(map(key_text, fields.values()))
