"""What every scenario runs on: a database that it may wipe, the receivers, and a folder."""

import contextlib
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import psycopg

from benchmarks.receivers import Receivers, open_receivers
from rowcast.adapters.local_postgres.binaries import find_binaries
from rowcast.adapters.local_postgres.private import PrivatePostgres
from rowcast.adapters.postgres.queries import parse_queries
from rowcast.core.errors import Conflict, Unavailable

SQL_FOLDER = Path(__file__).parent / "sql"
QUERIES = {
    f"{file.stem}.{name}": query
    for file in SQL_FOLDER.glob("*.sql")
    for name, query in parse_queries(file.read_text(encoding="utf-8")).items()
}
SERVER_SETTINGS = {"shared_buffers": "1GB", "max_wal_size": "8GB", "max_connections": "200"}


@dataclass
class Rig:
    url: str
    connection: psycopg.Connection[tuple[Any, ...]]
    receivers: Receivers
    folder: Path

    def rows(self, query: str, **parameters: object) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(QUERIES[query], parameters or None)
        return cursor.fetchall() if cursor.description else []

    def run(self, query: str, **parameters: object) -> Any:
        """Gives the first value, if there is one."""
        return next((row[0] for row in self.rows(query, **parameters)), None)

    def reset(self) -> None:
        self.run("rig.drop_everything")
        self.run("rig.create_orders")
        self.receivers.forget()

    def add_orders(self, count: int, shops: int = 1) -> None:
        self.run("rig.add_orders", count=count, shops=shops)

    def settle(self) -> None:
        """So that no contender pays for the set-up, or for the one before it."""
        self.run("rig.settle")
        with contextlib.suppress(psycopg.errors.InsufficientPrivilege):
            self.run("rig.checkpoint")

    @contextlib.contextmanager
    def gate(self, query: str) -> Iterator[None]:
        """Holds a queue shut with a lock, so that its workers can start up before the clock does."""
        with psycopg.connect(self.url) as connection:
            connection.execute(QUERIES[query])
            yield

    def pgbench(self, script: str, *options: str) -> tuple[int, float]:
        """Gives the number of writes, and their rate after the first second, in which connections warm up."""
        command = [
            str(find_binaries(None) / "pgbench"),
            "-n",
            "--protocol=prepared",
            "--jobs=2",
            "--progress=1",
        ]
        command += [f"--file={SQL_FOLDER / script}.pgbench", *options, self.url]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        writes = re.search(r"actually processed: (\d+)", result.stdout)
        rates = re.findall(r"progress: [\d.]+ s, ([\d.]+) tps", result.stderr)[1:]
        if result.returncode or not writes or not rates:
            raise Unavailable(f"pgbench failed: {result.stderr}")
        return int(writes[1]), fmean(map(float, rates))


@contextlib.contextmanager
def open_rig(url: str | None) -> Iterator[Rig]:
    """Without a URL, on a private Postgres with fsync on."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rowcast-bench-")))
        url = url or stack.enter_context(PrivatePostgres(folder / "postgres", settings=SERVER_SETTINGS)).url
        connection = stack.enter_context(psycopg.connect(url, autocommit=True))
        rig = Rig(url, connection, stack.enter_context(open_receivers(folder)), folder)
        if taken := rig.run("rig.taken_schemas"):
            raise Conflict(
                f"The benchmarks would drop what this database holds in {taken}. Use a scratch one."
            )
        stack.callback(rig.run, "rig.drop_everything")
        yield rig
