"""`rowcast worker` processes, to be killed, frozen and started again."""

import asyncio
import os
import re
import signal
import subprocess
import time

from tests.support.cli import COMMAND

# Longer than a lease, which lasts 15 seconds.
FREEZE_SECONDS = 16.5
# Postgres ends a frozen worker's transaction on purpose.
CRASH = re.compile(r"(A job failed|An attempt crashed)(?!.*IdleInTransactionSessionTimeout)")


def environment_for(url, broker_url):
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith("ROWCAST_")},
        "ROWCAST_DATABASE_URL": url,
        "ROWCAST_CONNECTION_MAIN": broker_url,
        "ROWCAST_LOG_FORMAT": "json",
        "ROWCAST_ALLOW_TARGETS": "127.0.0.1",
        "ROWCAST_PORTAL_ALLOW_TARGETS": "127.0.0.1",
        "ROWCAST_RETRY_SCHEDULE": "0.05,0.2,0.5",
    }


class Worker:
    def __init__(self, name, folder, environment, sender):
        self._name = name
        self._folder = folder
        # The brand is part of User-Agent, so receivers can tell the workers apart.
        self._environment = environment | {"ROWCAST_SENDER": sender, "ROWCAST_BRAND": name.title()}
        self._lives = 0
        self.is_frozen = False
        self.faults = []
        self._start()

    @property
    def is_working(self):
        return not self.is_frozen and self._process.poll() is None and self._was_ready

    def kill(self):
        self._process.kill()
        self._process.wait()

    def kill_and_restart(self):
        self.kill()
        self._start()

    def freeze(self):
        """Gives a task that thaws it, and whose result is the time of that."""
        self.is_frozen = True
        self._process.send_signal(signal.SIGSTOP)
        return asyncio.create_task(self._thaw())

    def restart_if_ended(self):
        """A worker may refuse to start without its database, but once ready it must outlive anything."""
        if (status := self._process.poll()) is not None:
            if self._was_ready:
                self.faults.append(f"A worker ended by itself with status {status}: see {self._log}")
            self._start()

    def logged_crashes(self):
        """Losing the database is expected. Any other exception is a fault, even if nothing is lost."""
        logs = sorted(self._folder.glob(f"{self._name}-life-*.log"))
        return [f"A job or an attempt crashed: see {log}" for log in logs if CRASH.search(log.read_text())]

    async def _thaw(self):
        await asyncio.sleep(FREEZE_SECONDS)
        thawed_at = time.monotonic()
        self._process.send_signal(signal.SIGCONT)
        self.is_frozen = False
        return thawed_at

    @property
    def _was_ready(self):
        return b"Worker ready" in self._log.read_bytes()

    def _start(self):
        self._lives += 1
        self._log = self._folder / f"{self._name}-life-{self._lives}.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*COMMAND, "worker"], env=self._environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
