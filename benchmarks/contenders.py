"""Rowcast and the job queues that it is compared with, behind one interface."""

import json
import shutil
import subprocess
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, Protocol

import psutil
from procrastinate.schema import SchemaManager

from benchmarks.plan import Plan
from benchmarks.processes import workers
from benchmarks.rig import Rig
from rowcast.adapters.postgres.migrator import migrate
from rowcast.core.errors import Unavailable

PEERS = Path(__file__).parent / "peers"
SUBSCRIPTIONS_IN_A_STORE = 20
Workers = AbstractContextManager[list[psutil.Process]]


class Contender(Protocol):
    is_drained: ClassVar[str]

    def queue(self, rig: Rig, events: int, stores: int) -> None:
        """Writes a backlog, in the caller's transaction."""

    def start(self, rig: Rig) -> Workers: ...


@dataclass(frozen=True)
class Rowcast:
    table: ClassVar[str] = "bench.orders"
    is_drained: ClassVar[str] = "rowcast.is_drained"
    write_times: ClassVar[str] = "rowcast.write_times"
    insert_one: ClassVar[str] = "rig.insert_one"

    sender: str = "native"
    processes: int = 2
    hold: bool = False
    encryption_key: str = ""
    # A broker's URL.
    connection: str = ""

    def queue(self, rig: Rig, events: int, stores: int) -> None:
        rig.add_orders(events, stores)

    def start(self, rig: Rig) -> Workers:
        environment = {
            "ROWCAST_DATABASE_URL": rig.url,
            "ROWCAST_SENDER": self.sender,
            "ROWCAST_ALLOW_TARGETS": "127.0.0.1",
            "ROWCAST_PORTAL_ALLOW_TARGETS": "127.0.0.1",
            "ROWCAST_CA_FILE": str(rig.folder / "ca.pem"),
            "ROWCAST_HOLD": str(self.hold),
            "ROWCAST_ENCRYPTION_KEYS": self.encryption_key,
            "ROWCAST_CONNECTION_MAIN": self.connection,
        }
        command = [sys.executable, "-m", "rowcast.api.cli", "worker"]
        commands = [rig.wrapped(command) for _ in range(self.processes)]
        return workers(commands, rig.folder / "rowcast.log", environment)


def install_rowcast(rig: Rig, store_column: str | None = None) -> None:
    migrate(rig.url)
    rig.run("rowcast.track", store_column=store_column)


def subscribe(rig: Rig, url: str, count: int = 1, concurrency: int = 32, store: str = "default") -> None:
    """Subscriptions that each take all of the store's orders, through a filter of two clauses."""
    rig.run("rowcast.subscribe", url=url, count=count, store=store)
    rig.run("rowcast.set_concurrency", concurrency=concurrency, store=store)


@dataclass(frozen=True)
class Graphile:
    table: ClassVar[str] = "bench.peer_orders"
    is_drained: ClassVar[str] = "peers.graphile_is_drained"
    write_times: ClassVar[str] = "peers.write_times"
    insert_one: ClassVar[str] = "peers.insert_one"

    plan: Plan
    url: str
    processes: int = 2
    subscriptions: int = 1
    # Waiting after a small fetch makes the next one larger. That helps throughput and hurts latency.
    refetch_delay_ms: int = 0

    def install(self, rig: Rig) -> None:
        subprocess.run([*_graphile_command(), "migrate"], env={"DATABASE_URL": rig.url}, check=True)
        rig.run("peers.queue_graphile_jobs_on_write")

    def queue(self, rig: Rig, events: int, stores: int) -> None:
        rig.run("peers.queue_graphile_jobs", count=events, stores=stores, subscriptions=self.subscriptions)
        rig.run("peers.analyze_graphile_jobs")

    def start(self, rig: Rig) -> Workers:
        options = {
            "url": self.url,
            "subscriptions": self.subscriptions,
            "concurrency": self.plan.in_flight,
            "localQueue": self.plan.local_queue,
            "refetchDelayMs": self.refetch_delay_ms,
        }
        environment = {"DATABASE_URL": rig.url, "OPTIONS": json.dumps(options), "NO_LOG_SUCCESS": "1"}
        return workers([_graphile_command()] * self.processes, rig.folder / "graphile.log", environment)


@cache
def _graphile_command() -> list[str]:
    node, npm = shutil.which("node"), shutil.which("npm")
    if not node or not npm:
        raise Unavailable("The graphile-worker peer needs Node.js 20.18 or newer, with npm.")
    install = [npm, "install", "--no-package-lock", "--no-audit", "--prefer-offline", "--silent"]
    subprocess.run(install, cwd=PEERS, check=True)
    return [node, str(PEERS / "graphile.js")]


@dataclass(frozen=True)
class JobPerDelivery:
    is_drained: ClassVar[str] = "peers.procrastinate_is_drained"

    processes: int = 2

    def install(self, rig: Rig) -> None:
        with rig.connection.transaction():
            rig.run("peers.create_jobs_schema")
            rig.connection.execute(SchemaManager.get_schema().encode())

    def queue(self, rig: Rig, events: int, stores: int) -> None:
        rig.run("peers.use_jobs_schema")
        rig.run("peers.queue_procrastinate_jobs", count=events, stores=stores)
        rig.run("peers.analyze_procrastinate_jobs")

    def start(self, rig: Rig) -> Workers:
        command = [sys.executable, "-m", "benchmarks.peers.job_per_delivery"]
        environment = {"DATABASE_URL": rig.url, "TARGET_URL": rig.nginx.urls[0]}
        return workers([command] * self.processes, rig.folder / "job-per-delivery.log", environment)
