"""The database behind `--local`: a private Postgres that the commands in one folder share."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rowcast.adapters.local_postgres.private import PrivatePostgres, folder_lock


@contextmanager
def local_database(
    home: Path = Path(".rowcast"), *, name: str = "rowcast", version: int | None = None
) -> Iterator[str]:
    """The URL of a database under `home`. Processes share its server, and the last one to leave stops it."""
    server = PrivatePostgres(home / "postgres", version=version)
    home.mkdir(mode=0o700, exist_ok=True)
    server.folder.mkdir(mode=0o700, exist_ok=True)
    (home / ".gitignore").write_text("*\n")
    # There are two locks. An exclusive one on `home` lets one process at a time start or stop the server.
    # Each process that uses the server holds a shared one on its folder, which shows who is last to leave.
    try:
        with folder_lock(server.folder, fcntl.LOCK_SH):
            with folder_lock(home, fcntl.LOCK_EX):
                server.start()
                url = server.create_database(name)
            yield url
    finally:
        with (
            suppress(BlockingIOError, FileNotFoundError),
            folder_lock(home, fcntl.LOCK_EX),
            folder_lock(server.folder, fcntl.LOCK_EX | fcntl.LOCK_NB),
        ):
            server.stop()
