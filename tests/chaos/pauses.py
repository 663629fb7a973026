"""An operator who pauses and resumes subscriptions over REST, and notes when each call began and returned."""

import asyncio
import contextlib
import random
import time

import httpx

from tests.chaos.checker import Pause
from tests.chaos.plan import BUSY_STORE


class Pauser:
    def __init__(self, api, subscription, subscription_id, plan, writers):
        self._api = api
        self._subscription = subscription
        self._path = f"/api/subscriptions/{subscription_id}"
        self._plan = plan
        self._writers = writers
        self._chance = random.Random(f"{plan.seed} pauses {subscription.store} {subscription.name}")
        self.pauses = []

    async def run(self):
        plan, chance = self._plan, self._chance
        for number in range(plan.pauses):
            # Some pauses follow a resume at once, while its catching up is still under way.
            if number == 0 or chance.random() > 0.25:
                await self._wait_for_turn((number + chance.random()) / (plan.pauses + 1))
            paused = await self._patch(enabled=False)
            await asyncio.sleep(chance.uniform(0, plan.seconds / plan.pauses / 2))
            catch_up = chance.choice(self._subscription.catch_up)
            self.pauses.append(Pause(*paused, *await self._patch(enabled=True, catchUp=catch_up), catch_up))

    async def _wait_for_turn(self, progress):
        """The busy store's subscriptions then wait for its next burst, which leaves the matcher behind."""
        writers = self._writers
        while writers.progress < progress:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        if self._subscription.store == BUSY_STORE:
            next_burst = min(writers.counts["bursts"] + 1, self._plan.bursts)
            while writers.counts["bursts"] < next_burst:  # noqa: ASYNC110
                await asyncio.sleep(0.005)

    async def _patch(self, **changes):
        """Tries until it succeeds, and gives the times between which it took effect."""
        began_at = time.monotonic()
        while True:
            # The server may close a connection that lay unused just as it is taken up again.
            with contextlib.suppress(httpx.ReadError, httpx.RemoteProtocolError):
                answer = await self._api.patch(
                    self._path, json={"storeId": self._subscription.store, **changes}
                )
                if answer.status_code != 503:
                    assert answer.status_code == 200, answer.text
                    return began_at, time.monotonic()
            await asyncio.sleep(0.1)
