"""Deliveries a second to Redis and NATS, beside the same backlog sent as webhooks by the native sender."""

import asyncio
import time
from collections.abc import Container
from contextlib import ExitStack
from pathlib import Path

import nats

from benchmarks.contenders import Rowcast, install_rowcast, subscribe
from benchmarks.draining import time_drain
from benchmarks.plan import Plan
from benchmarks.receivers import Receipts, Receiver
from benchmarks.results import Results
from benchmarks.rig import Rig
from tests.support.brokers import NatsServer, RedisServer

TOPIC = "shop.orders"


class BrokerReceiver(Receiver):
    """Counts what a new, empty broker holds."""

    def __init__(self, server: RedisServer | NatsServer, stack: ExitStack) -> None:
        self.server = stack.enter_context(server)
        server.prepare()
        if isinstance(server, RedisServer):
            redis = stack.enter_context(server.client())
            self._count = lambda: redis.xlen(TOPIC)
        else:
            run = stack.enter_context(asyncio.Runner()).run
            client = run(nats.connect(server.url))
            stack.callback(lambda: run(client.close()))
            self._count = lambda: run(client.jetstream().stream_info("shop")).state.messages

    def forget(self) -> None:
        assert self.requests() == 0

    def requests(self) -> int:
        return self._count()

    def receipts(self, only: Container[str] | None = None) -> Receipts:
        ids = [message.envelope["id"] for message in self.server.received()]
        return Receipts(dict.fromkeys(ids, time.time()), len(ids) - len(set(ids)))


def brokers(rig: Rig, plan: Plan, results: Results) -> None:
    for turn, case in enumerate(plan.turns("brokers", ("webhook", "redis", "nats"), plan.rounds)):
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, rig.nginx.urls[0], concurrency=2 * plan.in_flight)
        with ExitStack() as stack:
            if case == "webhook":
                rowcast, receiver = Rowcast(), rig.nginx
            else:
                folder = Path(rig.folder, f"broker-{turn}")
                folder.mkdir()
                receiver = BrokerReceiver((RedisServer if case == "redis" else NatsServer)(folder), stack)
                rowcast = Rowcast(connection=receiver.server.url)
                rig.run("brokers.retarget", kind=case, topic=TOPIC)
            with rowcast.start(rig) as workers:
                name = f"brokers.{case}"
                time_drain(rig, results, name, rowcast, workers, plan.side_backlog, receiver=receiver)
