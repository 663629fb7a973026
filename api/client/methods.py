"""The client's methods. Each describes its call once, for both clients.

`**fields` are a route's own, in snake_case. The server checks them. `if_match` and `idempotency_key` may be
among them, and are sent as headers.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from rowcast.api.client.carriers import Answers, Yields
from rowcast.api.client.exchanges import Call, Feed, Pages
from rowcast.api.client.public_events import PublicEvent, decode_public_event
from rowcast.api.operations.access.link_shapes import PortalLink
from rowcast.api.operations.automation.flow_shapes import Flow, FlowList, FlowReplay
from rowcast.api.operations.log.event_shapes import EventPage
from rowcast.api.operations.public.shapes import (
    Catalog,
    CatalogEntry,
    Exposure,
    ExposureList,
    PublicEventPage,
)
from rowcast.api.operations.subscriptions.delivery_shapes import (
    Delivery,
    DeliveryPage,
    DeliveryWithAttempts,
    Dismissed,
    Replay,
    ReplayProgress,
    Retried,
)
from rowcast.api.operations.subscriptions.preview_shapes import RequestPreview
from rowcast.api.operations.subscriptions.shapes import Subscription, SubscriptionList
from rowcast.core import exact_json
from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import ShownEvent
from rowcast.core.events.public import RawPublicEvent
from rowcast.core.filters import FilterSource
from rowcast.core.flows import Action
from rowcast.core.handlers.events import Event, decode_event
from rowcast.core.shaping.presets import FilledPreset

Shape = TypeVar("Shape")


class _Tested(msgspec.Struct):
    """What the answers to a private and a public subscription's test have in common."""

    delivery: DeliveryWithAttempts


class Methods:
    @Answers
    def request(self, method: str, path: str, /, **fields: Any) -> Call[Any]:
        """Any route, with its answer as plain values whose fractions are Decimals."""
        return Call(method.upper(), path, fields, lambda body: exact_json.decode(body or b"null"))

    @Yields
    def events(
        self,
        /,
        type: str | None = None,
        *,
        since: str | None = None,
        filter: FilterSource | None = None,
        page_size: int = 200,
        **fields: Any,
    ) -> Pages[Event[Any]]:
        """All that match, newest first. With `since` ("0" is the start), oldest first."""
        _refuse_public(fields, "public_events")

        def read(body: bytes) -> tuple[list[Event[Any]], str | None]:
            page = _reader(EventPage)(body)
            return [decode_event(event) for event in page.events], page.next_cursor

        query = {"type": type, "since": since, "filter": filter, "limit": page_size, **fields}
        return Pages(Call("GET", "api/events", query, read))

    @Yields
    def follow(
        self,
        /,
        type: str | None = None,
        *,
        since: str | None = None,
        filter: FilterSource | None = None,
        **fields: Any,
    ) -> Feed[Event[Any]]:
        """Events as they come, after `since` or from now. It resumes after an outage, and skips none."""
        _refuse_public(fields, "follow_public")
        return Feed({"type": type, "since": since, "filter": filter, **fields}, _read_event)

    @Answers
    def event(self, id: str) -> Call[Event[Any]]:
        return Call("GET", _path("events", id), {}, _read_event)

    @Yields
    def public_events(
        self,
        /,
        type: str | None = None,
        *,
        since: str | None = None,
        filter: FilterSource | None = None,
        page_size: int = 200,
        **fields: Any,
    ) -> Pages[PublicEvent]:
        """As `events`, for the public ones."""

        def read(body: bytes) -> tuple[list[PublicEvent], str | None]:
            page = _reader(PublicEventPage)(body)
            return [decode_public_event(event) for event in page.events], page.next_cursor

        query = {"type": type, "since": since, "filter": filter, "limit": page_size, **fields, "public": True}
        return Pages(Call("GET", "api/events", query, read))

    @Yields
    def follow_public(
        self,
        /,
        type: str | None = None,
        *,
        since: str | None = None,
        filter: FilterSource | None = None,
        **fields: Any,
    ) -> Feed[PublicEvent]:
        """As `follow`, for public events."""
        query = {"type": type, "since": since, "filter": filter, **fields, "public": True}
        return Feed(query, _read_public_event)

    @Answers
    def public_event(self, id: str) -> Call[PublicEvent]:
        return Call("GET", _path("events", id), {"public": True}, _read_public_event)

    @Answers
    def catalog(self) -> Call[list[CatalogEntry]]:
        """The public event types."""
        return Call("GET", "api/catalog", {}, lambda body: _reader(Catalog)(body).types)

    @Answers
    def exposures(self) -> Call[list[Exposure]]:
        return Call("GET", "api/exposures", {}, lambda body: _reader(ExposureList)(body).exposures)

    @Answers
    def emit(
        self,
        type: str,
        data: object = None,
        *,
        resource_id: str | int | None = None,
        idempotency_key: str | None = None,
    ) -> Call[Event[Any] | None]:
        """None means that it is recorded, but that no worker has given it an id yet."""
        fields = {
            "type": type,
            "data": {} if data is None else data,
            "resource_id": resource_id,
            "idempotency_key": idempotency_key,
        }
        return Call(
            "POST",
            "api/events",
            fields,
            lambda body: _read_event(body) if "id" in exact_json.decode(body) else None,
        )

    @Answers
    def publish(
        self,
        topic: str,
        type: str,
        payload: object = None,
        *,
        deduplication_key: str | None = None,
        resource_id: str | int | None = None,
        idempotency_key: str | None = None,
    ) -> Call[dict[str, Any]]:
        """Gives `{"id", "duplicate"}`, with no id if no worker has given it one yet."""
        fields = {
            "type": type,
            "payload": {} if payload is None else payload,
            "deduplication_key": deduplication_key,
            "resource_id": resource_id,
            "idempotency_key": idempotency_key,
        }
        return Call("POST", _path("v1/events/topics", topic) + "/publish", fields, exact_json.decode)

    @Answers
    def subscriptions(self) -> Call[list[Subscription]]:
        return Call(
            "GET", "api/subscriptions", {}, lambda body: _reader(SubscriptionList)(body).subscriptions
        )

    @Answers
    def subscription(self, id: str) -> Call[Subscription]:
        return Call("GET", _path("subscriptions", id), {}, _reader(Subscription))

    @Answers
    def create_subscription(
        self, /, name: str, topics: Sequence[str], target: str | dict[str, Any], **fields: Any
    ) -> Call[Subscription]:
        """`target` is a webhook's URL, or a whole target."""
        target = {"url": target} if isinstance(target, str) else target
        body = {"name": name, "topics": topics, "target": target, **fields}
        return Call("POST", "api/subscriptions", body, _reader(Subscription))

    @Answers
    def update_subscription(self, /, id: str, **fields: Any) -> Call[Subscription]:
        return Call("PATCH", _path("subscriptions", id), fields, _reader(Subscription))

    @Answers
    def delete_subscription(self, id: str, *, if_match: str | None = None) -> Call[None]:
        return Call("DELETE", _path("subscriptions", id), {"if_match": if_match}, lambda body: None)

    @Answers
    def preview_request(self, subscription: str | dict[str, Any], event_id: str) -> Call[RequestPreview]:
        """`subscription` is a saved one's id, or settings as the REST API takes them."""
        body = {"subscription": subscription, "event_id": event_id}
        return Call("POST", "api/subscriptions/preview", body, _reader(RequestPreview))

    @Answers
    def fill_preset(self, name: str, /, **values: str) -> Call[FilledPreset]:
        """Its `subscription` holds the arguments of `create_subscription`."""
        return Call("POST", "api/presets/fill", {"preset": name, "values": values}, _reader(FilledPreset))

    @Answers
    def test_subscription(self, id: str, type: str | None = None) -> Call[DeliveryWithAttempts]:
        """`type` sends a public subscription the catalog's example of that type."""
        fields = {} if type is None else {"type": type}
        return Call(
            "POST", _path("subscriptions", id) + "/test", fields, lambda body: _reader(_Tested)(body).delivery
        )

    @Answers
    def lift_hold(self, id: str) -> Call[Subscription]:
        return Call("POST", _path("subscriptions", id) + "/lift-hold", {}, _reader(Subscription))

    @Answers
    def rotate_secret(self, /, id: str, **fields: Any) -> Call[Subscription]:
        return Call("POST", _path("subscriptions", id) + "/rotate-secret", fields, _reader(Subscription))

    @Answers
    def replay(self, /, id: str, since: str, **fields: Any) -> Call[Replay]:
        return Call(
            "POST", _path("subscriptions", id) + "/replay", {"since": since, **fields}, _reader(Replay)
        )

    @Answers
    def replay_flow(self, /, id: str, since: str, **fields: Any) -> Call[FlowReplay]:
        return Call("POST", _path("flows", id) + "/replay", {"since": since, **fields}, _reader(FlowReplay))

    @Answers
    def replay_progress(self, id: str) -> Call[ReplayProgress]:
        """`id` is that of what `replay` or `replay_flow` gave."""
        return Call("GET", _path("replays", id), {}, _reader(ReplayProgress))

    @Answers
    def portal_link(self, /, store_id: str | None = None, **fields: Any) -> Call[PortalLink]:
        """A link for a customer. It takes `actor`, `expires_in` (seconds) and `read_only`."""
        store = {} if store_id is None else {"store_id": store_id}
        return Call("POST", "api/portal-links", store | fields, _reader(PortalLink))

    @Answers
    def flows(self) -> Call[list[Flow]]:
        return Call("GET", "api/flows", {}, lambda body: _reader(FlowList)(body).flows)

    @Answers
    def flow(self, id: str) -> Call[Flow]:
        return Call("GET", _path("flows", id), {}, _reader(Flow))

    @Answers
    def create_flow(
        self, /, name: str, trigger: dict[str, Any], actions: Sequence[Action | dict[str, Any]], **fields: Any
    ) -> Call[Flow]:
        body = {"name": name, "trigger": trigger, "actions": actions, **fields}
        return Call("POST", "api/flows", body, _reader(Flow))

    @Answers
    def update_flow(self, /, id: str, **fields: Any) -> Call[Flow]:
        return Call("PATCH", _path("flows", id), fields, _reader(Flow))

    @Answers
    def rotate_flow_secret(self, /, id: str, **fields: Any) -> Call[Flow]:
        return Call("POST", _path("flows", id) + "/rotate-secret", fields, _reader(Flow))

    @Answers
    def delete_flow(self, id: str, *, if_match: str | None = None) -> Call[None]:
        return Call("DELETE", _path("flows", id), {"if_match": if_match}, lambda body: None)

    @Yields
    def deliveries(self, /, *, page_size: int = 200, **fields: Any) -> Pages[Delivery]:
        """All that match, newest first, with the runs of flows and functions."""

        def read(body: bytes) -> tuple[list[Delivery], str | None]:
            page = _reader(DeliveryPage)(body)
            return page.deliveries, page.next_cursor

        return Pages(Call("GET", "api/deliveries", {"limit": page_size, **fields}, read))

    @Answers
    def delivery(self, id: str) -> Call[DeliveryWithAttempts]:
        return Call("GET", _path("deliveries", id), {}, _reader(DeliveryWithAttempts))

    @Answers
    def delivery_request(self, id: str) -> Call[RequestPreview]:
        return Call("GET", _path("deliveries", id) + "/request", {}, _reader(RequestPreview))

    @Answers
    def retry_delivery(self, id: str) -> Call[DeliveryWithAttempts]:
        return Call("POST", _path("deliveries", id) + "/retry", {}, _reader(DeliveryWithAttempts))

    @Answers
    def retry_dead_letters(self, /, **fields: Any) -> Call[int]:
        """Gives how many there were."""
        return Call("POST", "api/deliveries/retry", fields, lambda body: _reader(Retried)(body).retried)

    @Answers
    def dismiss_delivery(self, id: str) -> Call[DeliveryWithAttempts]:
        return Call("POST", _path("deliveries", id) + "/dismiss", {}, _reader(DeliveryWithAttempts))

    @Answers
    def dismiss_dead_letters(self, /, **fields: Any) -> Call[int]:
        """Gives how many there were."""
        return Call("POST", "api/deliveries/dismiss", fields, lambda body: _reader(Dismissed)(body).dismissed)


def _reader(shape: type[Shape]) -> Callable[[bytes], Shape]:
    return msgspec.json.Decoder(shape, float_hook=Decimal).decode


def _read_event(body: bytes) -> Event[Any]:
    return decode_event(_reader(ShownEvent)(body))


def _read_public_event(body: bytes) -> PublicEvent:
    return decode_public_event(_reader(RawPublicEvent)(body))


def _refuse_public(fields: dict[str, Any], instead: str) -> None:
    if fields.get("public"):
        raise InvalidInput(f"Public events have another shape. Call {instead}().", field="public")


def _path(collection: str, id: str) -> str:
    # These would turn the path into another route's.
    if id in ("", ".", "..") or "/" in id:
        raise InvalidInput(f"{id!r} is not an id or a name.")
    return f"api/{collection}/{quote(id, safe='')}"
