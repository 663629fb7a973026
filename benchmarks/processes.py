"""Child processes that end with their `with` block."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rowcast.core.errors import Unavailable


def wait_until(condition: Callable[[], object], what: str, seconds: float = 120, poll: float = 0.01) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Unavailable(f"Gave up waiting for {what} after {seconds:.0f} s.")
        time.sleep(poll)


@contextmanager
def running(
    command: Sequence[str | Path], log: Path, environment: Mapping[str, str] | None = None, copies: int = 1
) -> Iterator[list[int]]:
    """Gives the process ids. Their output is appended to `log`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROWCAST_")}
    with log.open("ab") as output:
        processes = [
            subprocess.Popen(command, stdout=output, stderr=output, env={**inherited, **(environment or {})})
            for _ in range(copies)
        ]
    try:
        yield [process.pid for process in processes]
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            try:
                process.wait(15)
            finally:
                process.kill()


@contextmanager
def workers(
    command: Sequence[str | Path], log: Path, environment: Mapping[str, str], copies: int
) -> Iterator[list[int]]:
    """Like `running`, once each has said that it is ready."""
    log.write_bytes(b"")
    with running(command, log, environment, copies) as process_ids:
        try:
            wait_until(lambda: log.read_text().count("Worker ready") >= copies, "workers to start", 30)
        except Unavailable as error:
            raise Unavailable(f"{error.message} They printed:\n{log.read_text()[-2000:]}") from None
        yield process_ids
