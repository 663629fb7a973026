"""A curl command for each route, for the OpenAPI document. A test runs them all.

A route needs an entry here only if it takes a body, a query or a new kind of id. `$NAME` is a shell variable.
"""

import json
import re
import shlex
from typing import Any
from urllib.parse import quote, urlencode

from rowcast.api.rest.requests import METHODS_WITHOUT_BODY
from rowcast.api.rest.routing import Endpoint

# What stands in a path, by the segment before it.
PATH_VALUES = {
    "deliveries": "$DELIVERY_ID",
    "events": "$EVENT_ID",
    "flows": "$FLOW_ID",
    "replays": "$REPLAY_ID",
    "resources": "order",
    "{resource}": "42",
    "secrets": "CRM_KEY",
    "stores": "$STORE_ID",
    "subscriptions": "$SUBSCRIPTION_ID",
    "tokens": "$TOKEN_ID",
    "topics": "infra.alerts",
    "webhooks": "$WEBHOOK_ID",
}
RECEIVER = "https://crm.example.com/hook"
# The query or the body, by operation.
FIELDS: dict[str, dict[str, Any]] = {
    "check_filter": {"filter": "data.total > 100", "event": {"data": {"total": 250}}},
    "create_flow": {
        "name": "Tag large orders",
        "trigger": {"type": "event", "topics": ["order.created"], "filter": "data.total > 100"},
        "actions": [{"type": "tag", "add": ["large"]}],
    },
    "create_portal_link": {"actor": "user:42"},
    "create_store": {"id": "acme", "name": "Acme"},
    "create_subscription": {"name": "CRM", "topics": ["order.*"], "target": {"url": RECEIVER}},
    "create_token": {"name": "Reports", "scopes": ["events:read"]},
    "create_v1_webhook": {"name": "CRM", "url": RECEIVER, "events": ["order.created"]},
    "dismiss_dead_letters": {"subscriptionId": "$SUBSCRIPTION_ID"},
    "emit_event": {"type": "order.shipped", "resourceId": "42", "data": {"carrier": "DHL"}},
    "fill_preset": {"preset": "slack", "values": {"topic": "order.created"}},
    "get_delivery_activity": {"period": "day"},
    "get_event_activity": {"period": "day"},
    "get_timeline": {"resource": "order", "resourceId": "42"},
    "list_deliveries": {"status": "failed"},
    "list_events": {"type": "order.*", "limit": 10},
    "list_store_health": {"state": "failing"},
    "preview_request": {"subscription": "$SUBSCRIPTION_ID", "eventId": "$EVENT_ID"},
    "publish_to_topic": {"type": "disk.full", "payload": {"host": "db-1"}},
    "put_secret": {"value": "the-key"},
    "replay_flow": {"since": "$EVENT_ID"},
    "replay_subscription": {"since": "$EVENT_ID"},
    "retry_dead_letters": {"subscriptionId": "$SUBSCRIPTION_ID"},
    "stream_events": {"type": "order.*"},
    "update_flow": {"enabled": False},
    "update_store": {"name": "Acme Ltd"},
    "update_subscription": {"topics": ["order.created", "order.updated"]},
    "update_v1_webhook": {"retries": 3},
    "upsert_webhook": {"url": "https://erp.example.com/hook", "events": ["order.updated"]},
}
# Only Rowcast can sign a request to the echo sink, so that route's example subscribes the sink.
ECHO = {"name": "Echo", "topics": ["*"], "target": {"url": "$ROWCAST_URL/api/events/echo"}}


def example_of(endpoint: Endpoint) -> str:
    name = endpoint.function.__name__
    if name == "receive_echo":
        remark = "# Rowcast calls this route itself, for a subscription such as this one.\n"
        return remark + _curl("POST", "/api/subscriptions", ECHO)
    segments = endpoint.path.split("/")
    path = "/".join(
        PATH_VALUES.get(before, segment) if segment.startswith("{") else segment
        for before, segment in zip(["", *segments], segments, strict=False)
    )
    return _curl(
        endpoint.method,
        path,
        FIELDS.get(name, {}),
        needs_token=not endpoint.is_public,
        streams=endpoint.media_type == "text/event-stream",
    )


def _curl(
    method: str, path: str, fields: dict[str, Any], *, needs_token: bool = True, streams: bool = False
) -> str:
    in_query = method in METHODS_WITHOUT_BODY
    query = "?" + urlencode(fields, safe="*$", quote_via=quote) if fields and in_query else ""
    options = ("-N " if streams else "") + ("" if method == "GET" else f"-X {method} ")
    lines = [f'curl {options}"$ROWCAST_URL{path}{query}"']
    if needs_token:
        lines.append('-H "Authorization: Bearer $ROWCAST_TOKEN"')
    if fields and not in_query:
        # The shell expands no variable inside single quotes, so each one steps out of them.
        body = re.sub(r"\$[A-Z_]+", r"""'"\g<0>"'""", shlex.quote(json.dumps(fields)))
        lines += ['-H "Content-Type: application/json"', f"-d {body}"]
    return " \\\n  ".join(lines)
