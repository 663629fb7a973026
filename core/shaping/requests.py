"""Makes the request for one delivery of a subscription."""

from collections.abc import Mapping

import msgspec

from rowcast.core.errors import InvalidInput
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows.templates import Values
from rowcast.core.shaping.paths import secret_for_path
from rowcast.core.shaping.rules import compile_rules
from rowcast.core.webhooks.request_rules import Method, RequestRule, path_secret_names
from rowcast.core.webhooks.requests import RequestBuilder
from rowcast.core.webhooks.urls import MAX_URL_LENGTH


class PreparedRequest(msgspec.Struct, gc=False):
    method: Method
    # What is added to the target's URL, percent-encoded.
    path: str
    headers: dict[str, str]
    body: bytes

    def __repr__(self) -> str:
        return "PreparedRequest(...)"


class RequestShaper:
    def __init__(
        self,
        builder: RequestBuilder,
        rules: list[RequestRule] | None,
        secrets: Mapping[str, str] | None,
    ) -> None:
        """Raises InvalidInput if a path's secret can't be used. With no `secrets`, paths only name them."""
        self._builder = builder
        self._rules = compile_rules(rules or ())
        self._secrets: dict[str, str] | None = None
        if secrets is not None:
            self._secrets = {name: secret_for_path(name, secrets) for name in path_secret_names(rules)}

    def prepare(
        self, delivery_id: str, event: LoggedEvent, event_type: str, timestamp: int
    ) -> PreparedRequest:
        """Raises InvalidInput if a template can't be filled from this event."""
        for rule in self._rules:
            if rule.fits(event):
                values = Values(event)
                path = rule.path(values, self._secrets)
                if len(path) > MAX_URL_LENGTH:
                    raise InvalidInput(f"Filled in, the path is longer than {MAX_URL_LENGTH:,} characters.")
                headers, body = self._builder.build(
                    delivery_id, event, event_type, timestamp, rule.body(values)
                )
                return PreparedRequest(rule.method, path, headers, body)
        return PreparedRequest("POST", "", *self._builder.build(delivery_id, event, event_type, timestamp))
