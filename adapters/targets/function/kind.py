"""Python functions as a kind of target."""

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import TargetKind
from rowcast.adapters.targets.function.extension import Extension
from rowcast.core.flows.subscribers import FlowSubscriber


async def function_kind(extension: Extension, services: Services) -> TargetKind:
    """A worker serves only the functions that it has loaded."""
    loaded = set(await extension.register(services))
    return TargetKind(fields=FlowSubscriber, open_courier=extension.courier, only=loaded)
