"""Every kind of target, under the name that the table `subscribers` has for it."""

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.targets.broker.kind import broker_kind
from rowcast.adapters.targets.flow.kind import FLOW
from rowcast.adapters.targets.function.extension import Extension
from rowcast.adapters.targets.function.kind import function_kind
from rowcast.adapters.targets.kafka.kind import KAFKA
from rowcast.adapters.targets.nats.kind import NATS
from rowcast.adapters.targets.redis.kind import REDIS
from rowcast.adapters.targets.webhook.kind import webhook_kind
from rowcast.core.settings import Settings


def subscription_kinds(settings: Settings) -> TargetKinds:
    """The kinds that a subscription's `target.kind` can name."""
    webhook = webhook_kind(settings)
    brokers = {broker.name: broker_kind(broker, settings) for broker in (KAFKA, NATS, REDIS)}
    return {"webhook": webhook, "agent": webhook, **brokers}


async def load_target_kinds(services: Services, extension: Extension | None) -> TargetKinds:
    """The kinds that this worker serves."""
    kinds = {**subscription_kinds(services.settings), "flow": FLOW}
    if extension:
        kinds["function"] = await function_kind(extension, services)
    return kinds
