"""The bodies that receivers get: CloudEvents, and the changes format."""

from typing import Any

import msgspec

from rowcast.core.events import LoggedEvent, Store

_ACTOR_TYPES = {"user": "user", "shopper": "user", "token": "api_token", "flow": "workflow"}
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_NULL = msgspec.Raw(b"null")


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
    return {
        "specversion": "1.0",
        "id": event.id,
        "source": store.source,
        "type": event_type,
        "time": event.occurred_at,
        "subject": event.resource if event.resource_id is None else f"{event.resource}/{event.resource_id}",
        "datacontenttype": "application/json",
        "mode": store.mode,
        "data": data,
    }


def changes_envelope(event: LoggedEvent, store: Store, event_type: str) -> dict[str, Any]:
    kind, _, actor_id = event.actor.partition(":")
    before, after = _before_and_after(event)
    data = {
        "before": before,
        "after": after,
        "changes": event.changed,
        "tableSlug": event.table and _table_slug(event.table),
    }
    if event.truncated:
        data["truncated"] = True
    envelope = {
        "id": f"evt_{event.id}",
        "type": event_type,
        "workspaceId": store.id,
        "environment": "sandbox" if store.mode == "test" else "production",
        "createdAt": event.occurred_at,
        "actor": {"id": actor_id or kind, "name": event.actor_name, "type": _ACTOR_TYPES.get(kind, "system")},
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


def _before_and_after(event: LoggedEvent) -> tuple[object, object]:
    if event.changed:
        fields = _decode_fields(event.data)
        return event.previous, {name: fields.get(name, _NULL) for name in event.changed}
    if (event.aliased_type or event.type).endswith(".deleted"):
        return event.data, None
    return None, event.data


def _table_slug(table: str) -> str:
    """`incidents` for `desk.incidents`, and `Order.Item` for `"Sales"."Order.Item"`."""
    schema_end = (
        table.index(".") if not table.startswith('"') else table.replace('""', "__").find('".', 1) + 1
    )
    name = table[schema_end + 1 :]
    return name[1:-1].replace('""', '"') if name.startswith('"') else name
