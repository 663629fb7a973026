"""The v1 routes."""

from rowcast.api.rest.routing import route
from rowcast.api.rest.v1 import topics, webhooks

handlers = [
    route("GET", "/api/v1/webhooks", webhooks.list_v1_webhooks),
    route("POST", "/api/v1/webhooks", webhooks.create_v1_webhook, status=201),
    route("GET", "/api/v1/webhooks/{id}", webhooks.get_v1_webhook),
    route("PATCH", "/api/v1/webhooks/{id}", webhooks.update_v1_webhook),
    route("DELETE", "/api/v1/webhooks/{id}", webhooks.delete_v1_webhook),
    route("GET", "/api/v1/webhooks/{id}/deliveries", webhooks.list_v1_deliveries),
    route(
        "POST",
        "/api/v1/webhooks/{id}/deliveries/{deliveryId}/replay",
        webhooks.replay_v1_delivery,
        status=202,
    ),
    route(
        "POST",
        "/api/v1/events/topics/{topic}/publish",
        topics.publish_to_topic,
        answers={201: topics.PublishedEvent, 200: topics.PublishedEvent, 202: topics.AcceptedPublication},
        creates_store=True,
    ),
    route("GET", "/api/v1/events/topics/{topic}/events", topics.read_topic),
]
