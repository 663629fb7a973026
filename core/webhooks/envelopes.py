"""The bodies that receivers get: CloudEvents, and the changes format."""

import re
from typing import Any

import msgspec

from rowcast.core.events.event import LoggedEvent, Store
from rowcast.core.events.public import LoggedPublicEvent

_ACTOR_TYPES = {"user": "user", "shopper": "user", "token": "api_token", "flow": "workflow"}
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_NULL = msgspec.Raw(b"null")
_SCHEMA = re.compile(r'^(?:(?:"[^"]*")+|[^".]+)\.')


def subject_of(event: LoggedEvent) -> str:
    return event.resource if event.resource_id is None else f"{event.resource}/{event.resource_id}"


def cloud_event(event: LoggedEvent, store: Store, event_type: str) -> dict[str, Any]:
    data: dict[str, Any] = {
        "object": event.data,
        "changed": event.changed,
        "previous": event.previous,
        "actor": event.actor,
        "store": {"id": store.id, "name": store.name},
    }
    if event.truncated:
        data["truncated"] = True
    if event.context is not msgspec.UNSET:
        data["context"] = event.context
    if isinstance(event, LoggedPublicEvent):
        del data["actor"]
        if event.is_test:
            data["test"] = True
    return {
        "specversion": "1.0",
        "id": event.id,
        "source": store.source,
        "type": event_type,
        "time": event.occurred_at,
        "subject": subject_of(event),
        "datacontenttype": "application/json",
        "mode": store.mode,
        "data": data,
    }


def changes_envelope(event: LoggedEvent, store: Store, event_type: str) -> dict[str, Any]:
    before, after = _before_and_after(event)
    data: dict[str, Any] = {
        "before": before,
        "after": after,
        "changes": event.changed,
        "tableSlug": event.table and _table_slug(event.table),
    }
    if event.truncated:
        data["truncated"] = True
    if event.context is not msgspec.UNSET:
        data["context"] = event.context
    envelope = {
        "id": f"evt_{event.id}",
        "type": event_type,
        "workspaceId": store.id,
        "environment": "sandbox" if store.mode == "test" else "production",
        "createdAt": event.occurred_at,
        "actor": _actor(event),
        "resource": {
            "type": event.resource,
            "id": event.resource_id,
            "number": event.number,
            "displayName": event.display_name,
        },
        "data": data,
    }
    if event.bus_topic is not None:
        envelope["topic"] = event.bus_topic
    return envelope


def _actor(event: LoggedEvent) -> dict[str, str | None]:
    kind, _, actor_id = event.actor.partition(":")
    if not actor_id:
        return {"id": event.actor, "name": event.actor_name, "type": "system"}
    return {"id": actor_id, "name": event.actor_name, "type": _ACTOR_TYPES.get(kind, "system")}


def _before_and_after(event: LoggedEvent) -> tuple[object, object]:
    verb = (event.aliased_type or event.type).rpartition(".")[2]
    # If capturing an update failed, its event has an empty `changed`, but it is still an update.
    if event.changed or (verb == "updated" and event.table is not None):
        return _changed_fields(event, event.previous), _changed_fields(event, event.data)
    if verb == "deleted" and event.bus_topic is None:
        return event.data, None
    return None, event.data


def _changed_fields(event: LoggedEvent, document: msgspec.Raw) -> dict[str, msgspec.Raw]:
    """A field that was cut from an oversized event is left out, as null would say that it is empty."""
    fields = _decode_fields(document)
    return {name: fields.get(name, _NULL) for name in event.changed if name in fields or not event.truncated}


def _table_slug(table: str) -> str:
    """`incidents` for `desk.incidents`, and `Order.Item` for `"Sales"."Order.Item"`."""
    name = _SCHEMA.sub("", table)
    return name[1:-1].replace('""', '"') if name.startswith('"') else name
