"""Subscriptions, their minimal view, and the secrets that their headers name."""

from rowcast.api.operations.subscriptions import (
    holds,
    named_secrets,
    presets,
    previews,
    replays,
    subscriptions,
    webhooks,
)
from rowcast.api.operations.subscriptions.shapes import NamedSubscription
from rowcast.api.rest.routing import route

handlers = [
    route("GET", "/api/subscriptions", subscriptions.list_subscriptions),
    route(
        "POST", "/api/subscriptions", subscriptions.create_subscription, status=201, input=NamedSubscription
    ),
    route("POST", "/api/subscriptions/preview", previews.preview_request),
    route("GET", "/api/subscriptions/{id}", subscriptions.get_subscription),
    route("PATCH", "/api/subscriptions/{id}", subscriptions.update_subscription),
    route("DELETE", "/api/subscriptions/{id}", subscriptions.delete_subscription),
    route("POST", "/api/subscriptions/{id}/replay", replays.replay_subscription, status=202),
    route("POST", "/api/subscriptions/{id}/rotate-secret", subscriptions.rotate_secret),
    route("POST", "/api/subscriptions/{id}/lift-hold", holds.lift_hold),
    route("GET", "/api/replays/{id}", replays.get_replay),
    route("GET", "/api/presets", presets.list_presets),
    route("POST", "/api/presets/fill", presets.fill_preset),
    route("GET", "/api/webhooks", webhooks.list_webhooks),
    route("PUT", "/api/webhooks", webhooks.upsert_webhook),
    route("GET", "/api/secrets", named_secrets.list_secrets),
    route("PUT", "/api/secrets/{name}", named_secrets.put_secret),
    route("DELETE", "/api/secrets/{name}", named_secrets.delete_secret),
]
