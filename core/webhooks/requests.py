"""Turns an event into the signed body and headers of one attempt."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.delivery.batches import batch_id
from rowcast.core.events.event import LoggedEvent, Store
from rowcast.core.events.tracing import traceparent_of
from rowcast.core.webhooks.envelopes import changes_envelope, cloud_event
from rowcast.core.webhooks.request_headers import is_reserved
from rowcast.core.webhooks.request_rules import ContentType
from rowcast.core.webhooks.signing import body_signature, signing_key, webhook_signature
from rowcast.core.webhooks.subscribers import EnvelopeFormat, WebhookKind

_BATCH_TYPE = "application/cloudevents-batch+json"


def user_agent(brand: str) -> str:
    return f"{brand}-Events/1"


class RequestBuilder:
    """Builds a target's requests from parts prepared once. The first secret is the current one.

    For a target of all stores' events, `other_stores` gives each event's store.
    """

    def __init__(
        self,
        *,
        store: Store,
        other_stores: Callable[[str], Store] | None = None,
        brand: str,
        secrets: Sequence[str],
        target_kind: WebhookKind = "webhook",
        envelope_format: EnvelopeFormat = "cloudevents",
        bearer: str | None = None,
        headers: Mapping[str, str] | None = None,
        content_type: ContentType = "application/json",
    ) -> None:
        is_cloud_event = envelope_format == "cloudevents"
        self._store = store
        self._other_stores = other_stores
        self._keys = [signing_key(secret) for secret in secrets]
        self._wrap = cloud_event if is_cloud_event else changes_envelope
        self._as_batch = target_kind == "agent"
        self._delivery_header = f"X-{brand}-Delivery"
        self._event_header = f"X-{brand}-Event"
        self._signature_header = f"X-{brand}-Signature" + ("" if is_cloud_event else "-256")
        self._batch_type = _BATCH_TYPE if is_cloud_event else "application/json"
        self._content_type = content_type
        self._envelope_type = _BATCH_TYPE if self._as_batch and is_cloud_event else content_type
        self._shared_headers = {
            name: value
            for name, value in (headers or {}).items()
            if not is_reserved(name, brand) and not (bearer and name.lower() == "authorization")
        } | {"User-Agent": user_agent(brand)}
        if bearer:
            self._shared_headers["Authorization"] = f"Bearer {bearer}"

    def build(
        self, delivery_id: str, event: LoggedEvent, event_type: str, timestamp: int, body: bytes | None = None
    ) -> tuple[dict[str, str], bytes]:
        """A given `body` is sent in place of the envelope."""
        content_type = self._envelope_type if body is None else self._content_type
        if body is None:
            envelope = self.envelope(event, event_type)
            body = msgspec.json.encode([envelope] if self._as_batch else envelope)
        headers = self.sign(delivery_id, event_type, timestamp, body, content_type)
        # A subscription's own header of that name is kept.
        if (traceparent := traceparent_of(event)) and "traceparent" not in map(str.lower, headers):
            headers["traceparent"] = traceparent
        return headers, body

    def envelope(self, event: LoggedEvent, event_type: str) -> dict[str, Any]:
        store = self._other_stores(event.store_id) if self._other_stores else self._store
        return self._wrap(event, store, event_type)

    def build_batch(self, deliveries: Sequence[DueDelivery], timestamp: int) -> tuple[dict[str, str], bytes]:
        body = msgspec.json.encode([self.envelope(each.event, each.event_type) for each in deliveries])
        return self.sign(batch_id(deliveries), "batch", timestamp, body, self._batch_type), body

    def sign(
        self, webhook_id: str, event_type: str, timestamp: int, body: bytes, content_type: str
    ) -> dict[str, str]:
        """The headers of a request with this body."""
        headers = {
            **self._shared_headers,
            "webhook-id": webhook_id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": webhook_signature(self._keys, webhook_id, timestamp, body),
            self._delivery_header: webhook_id,
            self._event_header: event_type,
            self._signature_header: body_signature(self._keys[0], body),
        }
        if body:
            headers["Content-Type"] = content_type
        return headers
