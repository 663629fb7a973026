"""An event as an application sees it, with its data decoded into the type that a handler asks for."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any, Generic, TypeVar, get_args, get_origin

import msgspec
import msgspec.inspect

from rowcast.core import exact_json
from rowcast.core.events.event import RawEvent

Data = TypeVar("Data")
# The msgspec errors that are safe to store. Others, as from an enum or a __post_init__, may quote row data.
_VALUE_FREE_COMPLAINT = re.compile(r"Expected `|Object missing required field|Invalid (RFC3339|UUID|decimal)")


class Event(msgspec.Struct, Generic[Data], frozen=True, kw_only=True):
    """`Event[Order]` has an Order as its data, and a plain `Event` a dict whose fractions are Decimals."""

    id: str
    type: str
    resource: str
    resource_id: str | None
    occurred_at: datetime
    actor: str
    data: Data
    changed: list[str]
    previous: dict[str, Any]
    table: str | None
    transaction_id: str
    truncated: bool
    # These two are None in an event that came from the REST API.
    store_id: str | None = None
    bus_topic: str | None = None
    # For an alias, the id of the event that it renames.
    alias_of: str | None = None
    # What the event's transaction gave to `set_context`.
    context: dict[str, Any] | None = None


class Undecodable(Exception):
    """An event's data doesn't fit a handler's annotation. The message names the field, but not its value."""


def decode_event(
    event: RawEvent, decode_data: Callable[[msgspec.Raw], Any] = exact_json.decode
) -> Event[Any]:
    fields = {
        name: value
        for name in Event.__struct_fields__
        if (value := getattr(event, name, msgspec.UNSET)) is not msgspec.UNSET
    }
    fields["occurred_at"] = datetime.fromisoformat(event.occurred_at)
    fields["data"], fields["previous"] = decode_data(event.data), exact_json.decode(event.previous)
    fields["context"] = None if event.context is msgspec.UNSET else exact_json.decode(event.context)
    return Event(**fields)


def decoder_for(annotation: Any) -> Callable[[RawEvent], Any]:
    """Gives a function that turns an event into what the annotation asks for: `Event`, `Event[X]` or `X`.

    Raises TypeError for a type that msgspec can't decode.
    """
    wants_event = annotation in (Any, Event) or get_origin(annotation) is Event
    shape = next(iter(get_args(annotation)), Any) if wants_event else annotation
    if shape is Any:
        return decode_event
    if isinstance(msgspec.inspect.type_info(shape), msgspec.inspect.CustomType):
        raise TypeError(f"{getattr(shape, '__name__', shape)} is not a Struct, a dataclass or a TypedDict")
    decode_data = msgspec.json.Decoder(shape, float_hook=Decimal).decode

    def decode(event: RawEvent) -> Any:
        try:
            return decode_event(event, decode_data) if wants_event else decode_data(event.data)
        except msgspec.ValidationError as error:
            cut = " Its data was cut to fit." if event.truncated else ""
            name = getattr(shape, "__name__", shape)
            raise Undecodable(
                f"The {event.type} event {event.id} does not fit {name}: {_without_values(error)}.{cut}"
            ) from error

    return decode


def _without_values(error: msgspec.ValidationError) -> str:
    complaint = str(error)
    if error.__cause__ is None and _VALUE_FREE_COMPLAINT.match(complaint):
        return complaint
    place = re.search(r" - at `\$[\w.\[\]]*`$", complaint)
    return f"a value is not allowed{place[0] if place else ''}"
