"""What contexts and searches cost: the writer, the drain, the reader, and an upgrade of a large log."""

import asyncio
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from statistics import median

import psycopg

from benchmarks.contenders import Rowcast, install_rowcast, subscribe
from benchmarks.draining import time_drain
from benchmarks.plan import Plan
from benchmarks.processes import wait_until
from benchmarks.results import Results
from benchmarks.rig import QUERIES, Rig
from rowcast.adapters.jobs.index_builder import build_indexes
from rowcast.adapters.postgres.migrator import migrate
from rowcast.api.operations.base.context import local_operator, open_runtime
from rowcast.api.operations.log.events import EventQuery, list_events
from rowcast.core.errors import Unavailable
from rowcast.core.events.ids import lowest_id_at
from rowcast.core.settings import Settings
from tests.release.releases import RELEASES

CONTEXT_ROWS, CONTEXT_TURNS = 3000, 10
START = datetime(2025, 1, 1, tzinfo=UTC)
SPANS = {"burst": timedelta(minutes=50), "spread": timedelta(days=90)}


def context(rig: Rig, plan: Plan, results: Results) -> None:
    """Short turns of one large update, as commits and a drifting machine would hide a few percent."""
    rig.reset()
    rig.add_orders(CONTEXT_ROWS)
    install_rowcast(rig)
    for case in plan.turns("context", ("not_set", "no_support"), CONTEXT_TURNS * plan.rounds):
        rig.run("rowcast.track", store_column=None)
        if case == "no_support":
            rig.run("history.remove_context_support")
        rig.run("rowcast.empty_inbox")
        rig.settle()
        started_at = time.monotonic()
        rig.run("peers.update_all")
        results.add(f"context.{case}", "rows/s", CONTEXT_ROWS / (time.monotonic() - started_at))
        results.count(f"context.{case}", max(CONTEXT_ROWS - rig.run("history.count_events"), 0), 0)


def search_indexes(rig: Rig, plan: Plan, results: Results) -> None:
    for case in plan.turns("search_indexes", ("with", "without"), plan.fine_rounds):
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, rig.nginx.urls[0], concurrency=2 * plan.in_flight)
        if case == "without":
            rig.run("history.drop_search_indexes")
            rig.run("history.stop_wanting_indexes")
        with Rowcast().start(rig) as workers:
            time_drain(rig, results, f"search_indexes.{case}", Rowcast(), workers, plan.side_backlog)


def search(rig: Rig, plan: Plan, results: Results) -> None:
    for case in plan.chosen("search", list(SPANS)):
        rig.reset()
        install_rowcast(rig)
        rig.run("history.drop_search_indexes")
        step = _fill_log(rig, plan.large_log, SPANS[case])
        times = asyncio.run(_time_searches(rig, _searches(plan.large_log, step)))
        results.add(f"search.{case}_median", "ms", median(times))
        results.add(f"search.{case}_slowest", "ms", max(times))


def _fill_log(rig: Rig, count: int, span: timedelta) -> timedelta:
    # The ids are an hour old, so that retention leaves them alone and new events follow them.
    stem = lowest_id_at(datetime.now(UTC) - timedelta(hours=1))[:10]
    rig.run("history.fill_log", count=count, start=START, step=span / count, stem=stem)
    rig.run("history.count_types")
    return span / count


def _searches(count: int, step: timedelta) -> list[tuple[dict[str, str], bool]]:
    """Each search, and whether anything matches it."""

    def period(first: int, last: int) -> dict[str, str]:
        return {"from_": (START + first * step).isoformat(), "to": (START + last * step).isoformat()}

    middle, late_gap = count // 2, count // 1000 * 1001 - 1
    return [
        ({"actor": "user:7"}, True),
        ({"transaction_id": str(middle // 10)}, True),
        ({"transaction_id": "7", "actor": "user:7"}, True),
        (period(10, 20), True),
        (period(middle, middle + 20), True),
        (period(count - 20, count), True),
        (period(count // 10, count - count // 10), True),
        ({"actor": "user:7", **period(count // 4, 3 * count // 4)}, True),
        ({"actor": "app", **period(middle, middle + 40)}, True),
        ({"actor": "app", **period(late_gap, late_gap + 1)}, False),
        ({"actor": "nobody"}, False),
        ({"transaction_id": str(count)}, False),
        ({"transaction_id": "7", "actor": "user:9"}, False),
        (period(-count, 0), False),
        (period(2 * count, 3 * count), False),
        (period(1000, 1001), False),
        (period(late_gap, late_gap + 1), False),
        ({"actor": "user:7", **period(10, 20)}, False),
    ]


async def _time_searches(rig: Rig, searches: list[tuple[dict[str, str], bool]]) -> list[float]:
    """Each figure is the median of three readings of the first page."""
    times = []
    async with open_runtime(Settings(database_url=rig.url)) as runtime:
        await build_indexes(runtime.database)
        rig.run("rig.vacuum")
        operator = await local_operator(runtime)
        for (selectors, matches), since in ((each, since) for each in searches for since in (None, "0")):
            readings = []
            for _ in range(3):
                started_at = time.monotonic()
                page = await list_events(operator, EventQuery(**selectors, since=since))
                readings.append((time.monotonic() - started_at) * 1000)
            if bool(page.events) != matches:
                raise Unavailable(f"The search {selectors} gave {len(page.events)} events.")
            times.append(median(readings))
    return times


def upgrade(rig: Rig, plan: Plan, results: Results) -> None:
    rig.reset()
    RELEASES[0].install(site := rig.folder / "released")
    variables = os.environ | {"PYTHONPATH": str(site), "ROWCAST_DATABASE_URL": rig.url}
    command = [sys.executable, "-m", "rowcast.api.cli", "migrate"]
    subprocess.run(command, env=variables, cwd=rig.folder, check=True, stdout=subprocess.DEVNULL)
    rig.run("rowcast.track", store_column=None)
    _fill_log(rig, plan.large_log, SPANS["spread"])
    rig.checkpoint()

    def build() -> None:
        with Rowcast(processes=1).start(rig):
            wait_until(lambda: rig.run("history.indexes_are_ready"), "the indexes", 600, poll=0.2)

    writes = 0
    for name, work in (("migrate", lambda: migrate(rig.url)), ("build", build)):
        started_at = time.monotonic()
        delays = _write_during(rig, work)
        writes += len(delays)
        results.add(f"upgrade.{name}", "s", time.monotonic() - started_at)
        results.add(f"upgrade.slowest_write_in_{name}", "ms", max(delays) * 1000)
    results.count("upgrade.build", max(writes - rig.run("history.count_events"), 0), 0)


def _write_during(rig: Rig, work: Callable[[], None]) -> list[float]:
    """Inserts a row every few milliseconds until the work is done, and gives the time that each took."""
    delays = []
    with psycopg.connect(rig.url, autocommit=True) as writer, ThreadPoolExecutor() as threads:
        running = threads.submit(work)
        while not running.done():
            started_at = time.monotonic()
            writer.execute(QUERIES["rig.insert_one"])
            delays.append(time.monotonic() - started_at)
            time.sleep(0.005)
        running.result()
    return delays
