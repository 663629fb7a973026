"""These fail when procrastinate changes the private parts that `WakeableWorker` relies on."""

import asyncio
import inspect

import procrastinate
import pytest
from procrastinate.testing import InMemoryConnector
from procrastinate.worker import Worker

from rowcast.adapters.jobs.procrastinate_internals import WakeableWorker

NEVER = 3600


def make_worker(kind=WakeableWorker):
    """It neither listens nor polls, so only a wake-up can make it look for a job."""
    app = procrastinate.App(connector=InMemoryConnector())
    return kind(app, listen_notify=False, fetch_job_polling_interval=NEVER, install_signal_handlers=False)


def test_the_private_names_are_as_they_were():
    worker = make_worker(Worker)
    assert isinstance(worker._new_job_event, asyncio.Event)
    assert inspect.iscoroutinefunction(worker._fetch_and_process_jobs)
    assert not inspect.signature(worker._fetch_and_process_jobs).parameters
    assert not hasattr(worker, "wake")
    assert not hasattr(worker, "_is_woken")


@pytest.mark.anyio
@pytest.mark.parametrize("moment", ["during an empty fetch", "while it sleeps"])
async def test_a_wake_up_is_not_lost(moment, monkeypatch):
    worker = make_worker()
    found_nothing, may_answer, job_ran = asyncio.Event(), asyncio.Event(), asyncio.Event()
    fetch_job = worker.app.job_manager.fetch_job

    @worker.app.task(name="job")
    async def job():
        job_ran.set()

    async def fetch_slowly(**options):
        found = await fetch_job(**options)
        found_nothing.set()
        await may_answer.wait()
        return found

    monkeypatch.setattr(worker.app.job_manager, "fetch_job", fetch_slowly)
    running = asyncio.create_task(worker.run())
    try:
        async with asyncio.timeout(20):
            await found_nothing.wait()
            if moment == "while it sleeps":
                may_answer.set()
                while not worker._new_job_event._waiters:  # noqa: ASYNC110
                    await asyncio.sleep(0)
            await job.defer_async()
            worker.wake()
            may_answer.set()
            await job_ran.wait()
    finally:
        may_answer.set()
        worker.stop()
        await running
