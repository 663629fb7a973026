"""Real workers, run inside the test's process."""

import asyncio
import threading

import pytest

from rowcast.adapters.jobs import worker as pipeline


class BackgroundWorker:
    def __init__(self, settings, **options):
        self.error = None
        self._started = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=(self._run(settings, options),), daemon=True)
        self._thread.start()
        self._started.wait()

    async def _run(self, settings, options):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        self._started.set()
        try:
            await pipeline.run_worker(settings, self._stop, **options)
        except Exception as error:
            self.error = error

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._stop.set)
            self._thread.join(60)
        assert not self._thread.is_alive()
        if self.error:
            raise self.error


@pytest.fixture
def make_worker(settings):
    """`make_worker(settings=, extension=, resolver=)` starts a worker, which the test may `.stop()` early."""
    workers = []

    def make(settings=settings, **options):
        workers.append(BackgroundWorker(settings, **options))
        return workers[-1]

    yield make
    for worker in workers:
        worker.stop()


@pytest.fixture
def worker(make_worker):
    return make_worker()


@pytest.fixture
def drain(settings):
    """`drain()` does all that is due. From an async test, await `pipeline.worker.drain` instead."""
    return lambda settings=settings, **options: asyncio.run(pipeline.drain(settings, **options))
