"""Child processes that end with their `with` block, and what they use of the machine."""

import os
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from rowcast.core.errors import Unavailable

Command = Sequence[str | Path]


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60, poll: float = 0.01) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise Unavailable(f"Gave up waiting for {what} after {seconds:.0f} s.")
        time.sleep(poll)


@contextmanager
def running(
    commands: Sequence[Command], log: Path, environment: Mapping[str, str] | None = None
) -> Iterator[list[psutil.Popen]]:
    """Their output is appended to `log`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ROWCAST_")}
    with log.open("ab") as output:
        processes = [
            psutil.Popen(command, stdout=output, stderr=output, env={**inherited, **(environment or {})})
            for command in commands
        ]
    try:
        yield processes
    finally:
        # A profiler writes its file when the program that it wraps ends, so that program gets the signal.
        programs = [_innermost(process) for process in processes if process.poll() is None]
        for program in programs:
            with suppress(psutil.NoSuchProcess):
                program.terminate()
        for process in processes:
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(15)
        for process in (*programs, *processes):
            with suppress(psutil.NoSuchProcess):
                process.kill()


@contextmanager
def workers(
    commands: Sequence[Command], log: Path, environment: Mapping[str, str]
) -> Iterator[list[psutil.Process]]:
    """Like `running`, once each has said that it is ready. Gives the workers, and not what wraps them."""
    log.write_bytes(b"")
    with running(commands, log, environment) as processes:
        try:
            wait_until(lambda: log.read_text().count("Worker ready") >= len(commands), "workers to start", 30)
            yield [_innermost(process) for process in processes]
        except Unavailable as error:
            raise Unavailable(f"{error.message} The workers printed:\n{log.read_text()[-3000:]}") from None


def _innermost(process: psutil.Process) -> psutil.Process:
    return [process, *process.children(recursive=True)][-1]


def cpu_seconds(processes: Sequence[psutil.Process]) -> float:
    """What these and their children, living or ended, have used so far."""
    total = 0.0
    for parent in processes:
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                used = process.cpu_times()
                total += used.user + used.system + used.children_user + used.children_system
    return total


@contextmanager
def memory_samples(processes: Sequence[psutil.Process]) -> Iterator[list[float]]:
    """Gives a list that grows by the largest process's megabytes five times a second."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        samples.append(max(process.memory_info().rss for process in processes) / 1e6)

    def keep_sampling() -> None:
        while not done.wait(0.2):
            sample()

    sampler = threading.Thread(target=keep_sampling)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
    sample()
