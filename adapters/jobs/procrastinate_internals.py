"""All that Rowcast uses of procrastinate's private parts. A test fails when the library changes them."""

from procrastinate.worker import Worker


class WakeableWorker(Worker):
    """A worker that its own process can tell of a new job, so that it needs no connection for listening."""

    _is_woken = False

    def wake(self) -> None:
        self._is_woken = True
        self._new_job_event.set()

    async def _fetch_and_process_jobs(self) -> None:
        # The library clears its event after an empty fetch, which would lose a wake-up that came meanwhile.
        self._is_woken = True
        while self._is_woken:
            self._is_woken = False
            await super()._fetch_and_process_jobs()  # type: ignore[no-untyped-call]
