"""What a worker's parts share, and the two seams where other features plug into it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from rowcast.adapters.http import Sender
from rowcast.adapters.postgres.database import Database
from rowcast.core.delivery.attempts import DueDelivery, Outcome
from rowcast.core.delivery.subscribers import Subscriber
from rowcast.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    database: Database
    sender: Sender


class Courier(Protocol):
    """Makes one subscriber's attempts. Leases, limits, order, retries and the log are done for it."""

    async def attempt(self, delivery: DueDelivery) -> Outcome:
        """Must end in bounded time. An exception counts as a failed attempt."""


class Extension(Protocol):
    """An application's own functions and projections, loaded into a worker."""

    async def register(self, services: Services) -> Collection[str]:
        """Saves its functions as subscribers, and gives their ids. Called again after a lost connection."""

    def courier(self, subscriber: Subscriber, services: Services) -> Courier:
        """For one of those functions."""

    async def follow(self, services: Services) -> None:
        """Keeps its projections up to date until it is cancelled."""

    async def catch_up(self, services: Services) -> bool:
        """Brings its projections up to date once, and says whether there was anything to do."""
