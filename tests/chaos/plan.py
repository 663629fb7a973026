"""The size of a run, and the stores and subscriptions that follow from it."""

from dataclasses import dataclass

from tests.chaos.checker import Subscription

BUSY_STORE = "store-0"
BURST_SHARE = 0.3


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    # Committed row changes. Those that are rolled back come on top.
    writes: int = 300_000
    # The writes are spread over this long, or longer if the machine can't keep up.
    seconds: float = 270
    stores: int = 100
    bursts: int = 12
    # For each subscription of the kinds that get paused.
    pauses: int = 8
    kills: int = 36
    freezes: int = 9
    crashes: int = 15
    broker_crashes: int = 6
    time_limit: float = 900

    @property
    def store_ids(self):
        return [f"store-{number}" for number in range(self.stores)]

    @property
    def burst_rows(self):
        return int(self.writes * BURST_SHARE / self.bursts) if self.bursts else 0

    @property
    def subscriptions(self):
        """The busy store has several, and each other store has one of six kinds, and maybe a public one."""
        busy = [
            # Slow answers build a backlog, which is what makes processes share it and reach its limit.
            Subscription("everything", BUSY_STORE, answer_seconds=0.01),
            Subscription("limited", BUSY_STORE, least_amount=900, max_concurrency=4, answer_seconds=0.01),
            Subscription("ordered", BUSY_STORE, least_amount=700, ordered=True),
            Subscription("paused", BUSY_STORE, least_amount=800, catch_up=(False,)),
            Subscription("caught up", BUSY_STORE, least_amount=800, ordered=True, catch_up=(True,)),
            Subscription(
                "batched", BUSY_STORE, max_events=50, max_wait_ms=50, max_concurrency=4, answer_seconds=0.01
            ),
            Subscription("batched, ordered", BUSY_STORE, max_events=20, ordered=True, catch_up=(True,)),
            Subscription("coalesced, ordered", BUSY_STORE, coalesce_ms=500, ordered=True),
            Subscription("broker, ordered", BUSY_STORE, ordered=True, to_broker=True),
            Subscription("coalesced, batched", BUSY_STORE, coalesce_ms=200, max_events=20),
            Subscription("public, ordered", BUSY_STORE, least_amount=700, ordered=True, public=True),
            Subscription("public, paused", BUSY_STORE, least_amount=800, catch_up=(False,), public=True),
            Subscription(
                "public, caught up", BUSY_STORE, least_amount=800, ordered=True, catch_up=(True,), public=True
            ),
        ]
        kinds = [
            ("small", {}),
            ("small, ordered, filtered", {"least_amount": 500, "ordered": True}),
            ("small, created, deleted", {"verbs": ("created", "deleted")}),
            ("small, paused", {"catch_up": (False,)}),
            ("small, caught up", {"ordered": True, "catch_up": (True,)}),
            ("small, paused or caught up", {"ordered": True, "catch_up": (False, True)}),
        ]
        small = [(store, *kinds[number % len(kinds)]) for number, store in enumerate(self.store_ids[1:])]
        small += [
            (store, "small, public", {"ordered": True, "public": True}) for store in self.store_ids[1::5]
        ]
        return busy + [Subscription(name, store, **settings) for store, name, settings in small]
