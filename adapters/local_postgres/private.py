"""A Postgres server of one's own, in a folder: for `--local`, the demo, tests and benchmarks.

It listens on loopback with a random password, and has no Unix socket, whose path may be only 100 bytes long.
"""

import fcntl
import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Self

import psycopg
from psycopg import sql

from rowcast.adapters.local_postgres.binaries import find_binaries, server_account
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Unavailable

PATIENCE_SECONDS = 90


class PrivatePostgres:
    """Use it in a `with` block, or call `start` and `stop`. A restart keeps its data and its port.

    `settings` are server settings, read at each start. `version` is the major version for a new folder.
    """

    def __init__(
        self,
        folder: Path,
        *,
        version: int | None = None,
        fsync: bool = True,
        settings: Mapping[str, str | int] | None = None,
    ) -> None:
        self.folder = folder.absolute()
        self.data = self.folder / "data"
        self.log = self.folder / "postgres.log"
        self.settings = {"fsync": "on" if fsync else "off", **(settings or {})}
        self._version = version
        self._process: subprocess.Popen[bytes] | None = None

    @cached_property
    def binaries(self) -> Path:
        """The folder with this server's `psql`, `pg_dump` and the rest."""
        recorded = self.data / "PG_VERSION"
        return find_binaries(int(recorded.read_text()) if recorded.exists() else self._version)

    @property
    def port(self) -> int:
        return int((self.folder / "port").read_text())

    @property
    def url(self) -> str:
        """The superuser's connection to the database `postgres`."""
        return self._url_of("postgres")

    def create_database(self, name: str) -> str:
        """The URL of a database owned by a plain role of the same name. Both are made if missing."""
        values = {"name": sql.Identifier(name), "text": name, "password": self._password}
        queries = {
            key: sql.SQL(text.decode()).format(**values)
            for key, text in load_queries("private_postgres").items()
        }
        with psycopg.connect(self.url, autocommit=True) as connection:
            for kind in ("role", "database"):
                if not connection.execute(queries[f"has_{kind}"]).rowcount:
                    connection.execute(queries[f"create_{kind}"])
        return self._url_of(name)

    def start(self) -> None:
        """Returns once it accepts connections. A server that is already running is left as it is."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self.data.exists():
            self._initialize()
        if not self.is_running():
            self._launch()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while psycopg.pq.PGconn.ping(f"{self.url}?connect_timeout=2".encode()) != psycopg.pq.Ping.OK:
            if not self.is_running() or time.monotonic() > deadline:
                raise self._failure("did not start")
            time.sleep(0.02)

    def stop(self) -> None:
        """A clean shutdown that doesn't wait for clients."""
        self._end(signal.SIGINT)

    def crash(self) -> None:
        """Ends every process at once with no checkpoint, so that the next start is a crash recovery."""
        self._end(signal.SIGQUIT)

    def restart(self) -> None:
        self.stop()
        self.start()

    def is_running(self) -> bool:
        # Every process of the server inherits a lock on the data folder. Unlike a pid, it is never stale.
        try:
            with folder_lock(self.data, fcntl.LOCK_SH | fcntl.LOCK_NB):
                return False
        except BlockingIOError:
            return True
        except FileNotFoundError:
            return False

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def _password(self) -> str:
        return (self.folder / "password").read_text()

    def _url_of(self, name: str) -> str:
        return f"postgresql://{name}:{self._password}@127.0.0.1:{self.port}/{name}"

    def _initialize(self) -> None:
        # Made under another name, so that an interrupted first start leaves no half-made cluster.
        draft = self.folder / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        (self.folder / "password").touch(mode=0o600)
        (self.folder / "password").write_text(secrets.token_hex(16))
        reader, writer = os.pipe()
        with open(reader) as password_source:  # noqa: PTH123
            with open(writer, "w") as pipe:  # noqa: PTH123
                pipe.write(f"{self._password}\n")
            if account := server_account():
                os.chown(draft, account["user"], account["group"])
                os.fchown(reader, account["user"], account["group"])
            options = ["--username=postgres", "--pwfile=/dev/stdin", "--auth=scram-sha-256", "--no-sync"]
            options += ["--encoding=UTF8", "--locale=C"]
            if self._spawn("initdb", draft, options, stdin=password_source.fileno()).wait():
                raise self._failure("could not be made")
        draft.rename(self.data)

    def _launch(self) -> None:
        # Nothing is running, so this file is stale, and its process id may by now be another program's.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        (self.folder / "port").write_text(str(self._free_port()))
        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        options = [f"--{name}={value}" for name, value in (settings | self.settings).items()]
        self._process = self._spawn("postgres", self.data, options)

    def _free_port(self) -> int:
        """The port of the last start, unless something else has taken it."""
        with suppress(OSError), socket.create_server(("127.0.0.1", self.port)):
            return self.port
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return int(listener.getsockname()[1])

    def _spawn(
        self, program: str, data: Path, options: list[str], stdin: int = subprocess.DEVNULL
    ) -> subprocess.Popen[bytes]:
        account = server_account()
        with folder_lock(data, fcntl.LOCK_EX) as descriptor, self.log.open("ab") as log:
            # Under root, the server runs as another user, who may be barred from the parent folders.
            path = f"/proc/self/fd/{descriptor}" if account else data
            return subprocess.Popen(
                [self.binaries / program, "-D", path, *options],
                stdin=stdin,
                stdout=log,
                stderr=log,
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
                pass_fds=[descriptor],
                # Keeps Ctrl-C from the server, as the command needs the database while it shuts down.
                start_new_session=True,
                **account,
            )

    def _end(self, how: signal.Signals) -> None:
        if self.is_running():
            with suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int((self.data / "postmaster.pid").read_text().split()[0]), how)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.is_running():
            if time.monotonic() > deadline:
                raise self._failure("did not stop")
            time.sleep(0.02)
        if self._process:
            self._process.wait()

    def _failure(self, what: str) -> Unavailable:
        last_lines = "\n".join(self.log.read_text(errors="replace").splitlines()[-5:])
        return Unavailable(f"The private Postgres {what}. The end of {self.log}:\n{last_lines}")


@contextmanager
def folder_lock(folder: Path, how: int) -> Iterator[int]:
    """A lock on a folder, which lasts until the last process that inherited the descriptor has closed it."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield descriptor
    finally:
        os.close(descriptor)
