"""What every scenario runs on: a database that it may wipe, nginx, and a folder."""

import contextlib
import itertools
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import psutil
import psycopg

from benchmarks.processes import cpu_seconds
from benchmarks.receivers import Receiver, open_nginx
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
STATEMENT_SETTINGS = {"shared_preload_libraries": "pg_stat_statements", "pg_stat_statements.track": "all"}


@dataclass
class Rig:
    url: str
    connection: psycopg.Connection[tuple[Any, ...]]
    nginx: Receiver
    nginx_tls: Receiver
    folder: Path
    # None for somebody else's server, whose processes and log are out of reach.
    postgres: PrivatePostgres | None
    wrapper: str = ""
    shows_statements: bool = False
    # Names a costly set-up that is in place, so that the next case that needs it can skip it.
    prepared: object = None
    _worker_numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    def rows(self, query: str, **parameters: object) -> list[tuple[Any, ...]]:
        cursor = self.connection.execute(QUERIES[query], parameters or None, prepare=False)
        return cursor.fetchall() if cursor.description else []

    def run(self, query: str, **parameters: object) -> Any:
        """Gives the first value, if there is one."""
        return next((row[0] for row in self.rows(query, **parameters)), None)

    def reset(self) -> None:
        self.prepared = None
        self.run("rig.drop_everything")
        self.run("rig.create_orders")
        self.nginx.forget()

    def add_orders(self, count: int, stores: int = 1) -> None:
        self.run("rig.add_orders", count=count, stores=stores)

    def settle(self) -> None:
        """So that no contender pays for the set-up, or for the one before it."""
        self.run("rig.vacuum")
        self.checkpoint()

    def checkpoint(self) -> None:
        if self.run("rig.is_superuser"):
            self.run("rig.checkpoint")

    def wrapped(self, command: list[str]) -> list[str]:
        return [*shlex.split(self.wrapper.replace("{n}", str(next(self._worker_numbers)))), *command]

    def postgres_cpu_seconds(self) -> float | None:
        if not self.postgres:
            return None
        process_id = int((self.postgres.data / "postmaster.pid").read_text().split()[0])
        return cpu_seconds([psutil.Process(process_id)])

    @contextlib.contextmanager
    def watching_statements(self) -> Iterator[None]:
        """Prints the block's costliest statements, if the run was asked to."""
        if self.shows_statements:
            self.run("rig.forget_statements")
        yield
        if self.shows_statements:
            print(*(line for (line,) in self.rows("rig.costliest_statements")), sep="\n", file=sys.stderr)

    @contextlib.contextmanager
    def writers(self, script: str, table: str, *options: str) -> Iterator[subprocess.Popen[str]]:
        """A running pgbench, which `written_by` waits for."""
        file = self.folder / f"{script}.pgbench"
        file.write_text((SQL_FOLDER / file.name).read_text().format(table=table))
        command = [str(find_binaries(None) / "pgbench"), "-n", "--protocol=prepared", "--jobs=2"]
        command += ["--progress=1", f"--file={file}", *options, self.url]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()


def written_by(pgbench: subprocess.Popen[str]) -> tuple[int, float]:
    """Gives the number of writes, and their rate after the first second, in which connections warm up."""
    output, _ = pgbench.communicate()
    writes = re.search(r"actually processed: (\d+)", output)
    rates = re.findall(r"progress: [\d.]+ s, ([\d.]+) tps", output)
    if pgbench.returncode or not writes or not int(writes[1]):
        raise Unavailable(f"pgbench failed: {output}")
    return int(writes[1]), fmean(map(float, rates[1:] or re.findall(r"tps = ([\d.]+)", output)))


@contextlib.contextmanager
def open_rig(url: str | None, wrapper: str = "", shows_statements: bool = False) -> Iterator[Rig]:
    """Without a URL, on a private Postgres with fsync on."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rowcast-bench-")))
        postgres = None
        if not url:
            settings = SERVER_SETTINGS | (STATEMENT_SETTINGS if shows_statements else {})
            postgres = stack.enter_context(PrivatePostgres(folder / "postgres", settings=settings))
            url = postgres.url
        connection = stack.enter_context(psycopg.connect(url, autocommit=True))
        nginx, nginx_tls = stack.enter_context(open_nginx(folder))
        rig = Rig(url, connection, nginx, nginx_tls, folder, postgres, wrapper, shows_statements)
        if taken := rig.run("rig.taken_schemas"):
            raise Conflict(
                f"The benchmarks would drop what this database holds in {taken}. Use a scratch one."
            )
        stack.callback(rig.run, "rig.drop_everything")
        if shows_statements:
            rig.run("rig.track_statements")
        yield rig
