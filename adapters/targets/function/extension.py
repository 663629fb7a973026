"""What a worker needs from an application whose code it has loaded."""

from collections.abc import Collection
from typing import Protocol

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.delivering.target_kinds import Courier
from rowcast.core.flows.subscribers import FlowSubscriber


class Extension(Protocol):
    """An application's own functions and projections."""

    async def register(self, services: Services) -> Collection[str]:
        """Saves its functions as subscribers, and gives their ids. Called again after a lost connection."""

    def courier(self, subscriber: FlowSubscriber, services: Services) -> Courier:
        """For one of those functions."""

    async def follow(self, services: Services) -> None:
        """Keeps its projections up to date until it is cancelled."""

    async def catch_up(self, services: Services) -> bool:
        """Brings its projections up to date once, and says whether there was anything to do."""
