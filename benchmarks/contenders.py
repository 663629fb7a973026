"""Rowcast and the job queues that it is compared with, behind one interface."""

import shutil
import subprocess
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import ClassVar, Protocol

from procrastinate.schema import SchemaManager

from benchmarks.processes import workers
from benchmarks.rig import Rig
from rowcast.adapters.postgres.migrator import migrate
from rowcast.core.errors import Unavailable

PEERS = Path(__file__).parent / "peers"


class Contender(Protocol):
    gate: ClassVar[str]
    is_drained: ClassVar[str]

    def load(self, rig: Rig, events: int) -> int:
        """Builds a backlog in an empty rig, and gives the number of deliveries that it should make."""

    def start(self, rig: Rig) -> AbstractContextManager[list[int]]: ...


@dataclass(frozen=True)
class Rowcast:
    gate: ClassVar[str] = "rowcast.gate"
    is_drained: ClassVar[str] = "rowcast.is_drained"
    write_times: ClassVar[str] = "rowcast.write_times"

    sender: str = "native"
    processes: int = 2
    subscriptions: int = 1
    concurrency: int | None = None
    receiver: str = "url"
    hold: bool = False

    def follow_writes(self, rig: Rig) -> None:
        install_rowcast(rig)
        rig.run("rowcast.subscribe", url=getattr(rig.receivers, self.receiver), count=self.subscriptions)
        if self.concurrency:
            rig.run("rowcast.set_concurrency", concurrency=self.concurrency)

    def load(self, rig: Rig, events: int) -> int:
        self.follow_writes(rig)
        rig.add_orders(events)
        return events * self.subscriptions

    def start(self, rig: Rig) -> AbstractContextManager[list[int]]:
        environment = {
            "ROWCAST_DATABASE_URL": rig.url,
            "ROWCAST_SENDER": self.sender,
            "ROWCAST_ALLOW_TARGETS": "127.0.0.1",
            "ROWCAST_CA_FILE": str(rig.receivers.ca_file),
            "ROWCAST_HOLD": str(self.hold),
        }
        command = [sys.executable, "-m", "rowcast.api.cli", "worker"]
        return workers(command, rig.folder / "workers.log", environment, self.processes)


def install_rowcast(rig: Rig, store_column: str | None = None) -> None:
    migrate(rig.url)
    rig.run("rowcast.track", store_column=store_column)


@dataclass(frozen=True)
class Graphile:
    gate: ClassVar[str] = "peers.gate_graphile"
    is_drained: ClassVar[str] = "peers.graphile_is_drained"
    write_times: ClassVar[str] = "rig.write_times"

    processes: int = 2
    concurrency: int = 32
    local_queue: int = 500

    def follow_writes(self, rig: Rig) -> None:
        self._migrate(rig)
        rig.run("peers.queue_graphile_jobs_on_write")

    def load(self, rig: Rig, events: int) -> int:
        self._migrate(rig)
        rig.add_orders(events)
        rig.run("peers.queue_graphile_jobs")
        return events

    def start(self, rig: Rig) -> AbstractContextManager[list[int]]:
        environment = {
            "DATABASE_URL": rig.url,
            "TARGET_URL": rig.receivers.url,
            "CONCURRENCY": str(self.concurrency),
            "LOCAL_QUEUE": str(self.local_queue),
            "NO_LOG_SUCCESS": "1",
        }
        return workers(_graphile_command(), rig.folder / "workers.log", environment, self.processes)

    def _migrate(self, rig: Rig) -> None:
        subprocess.run([*_graphile_command(), "migrate"], env={"DATABASE_URL": rig.url}, check=True)


@cache
def _graphile_command() -> list[str]:
    node, npm = shutil.which("node"), shutil.which("npm")
    if not node or not npm:
        raise Unavailable("The graphile-worker peer needs Node.js 20.18 or newer, with npm.")
    subprocess.run([npm, "install", "--no-package-lock", "--no-audit", "--silent"], cwd=PEERS, check=True)
    return [node, str(PEERS / "graphile.js")]


@dataclass(frozen=True)
class JobPerDelivery:
    gate: ClassVar[str] = "peers.gate_procrastinate"
    is_drained: ClassVar[str] = "peers.procrastinate_is_drained"

    processes: int = 2

    def load(self, rig: Rig, events: int) -> int:
        rig.add_orders(events)
        with rig.connection.transaction():
            rig.run("peers.create_jobs_schema")
            rig.connection.execute(SchemaManager.get_schema().encode())
            rig.run("peers.queue_procrastinate_jobs")
        return events

    def start(self, rig: Rig) -> AbstractContextManager[list[int]]:
        command = [sys.executable, "-m", "benchmarks.peers.job_per_delivery"]
        environment = {"DATABASE_URL": rig.url, "TARGET_URL": rig.receivers.url}
        return workers(command, rig.folder / "workers.log", environment, self.processes)
