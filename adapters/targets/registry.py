"""Every kind of target, under the name that the table `subscribers` has for it."""

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import TargetKinds
from rowcast.adapters.targets.flow.kind import FLOW
from rowcast.adapters.targets.function.extension import Extension
from rowcast.adapters.targets.function.kind import function_kind
from rowcast.adapters.targets.webhook.kind import webhook_kind


async def load_target_kinds(services: Services, extension: Extension | None) -> TargetKinds:
    webhook = webhook_kind(services.settings)
    kinds = {"webhook": webhook, "agent": webhook, "flow": FLOW}
    if extension:
        kinds["function"] = await function_kind(extension, services)
    return kinds
