"""Picks the courier for each kind of subscriber."""

from rowcast.adapters.delivering.services import Courier, Extension, Services
from rowcast.adapters.targets.flow.runner import ActionRunner
from rowcast.adapters.targets.webhook.courier import WebhookCourier
from rowcast.core.delivery.subscribers import Subscriber


def open_courier(subscriber: Subscriber, services: Services, extension: Extension | None) -> Courier:
    if subscriber.kind == "function":
        assert extension, "only a worker that has loaded a function listens to its queue"
        return extension.courier(subscriber, services)
    if subscriber.kind == "flow":
        return ActionRunner(subscriber, services)
    return WebhookCourier(subscriber, services)
