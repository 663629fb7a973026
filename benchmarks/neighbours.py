"""How long a quiet store's events take while another store makes trouble."""

import time
from collections.abc import Callable
from statistics import median

from benchmarks.contenders import SUBSCRIPTIONS_IN_A_STORE, Rowcast, install_rowcast, subscribe
from benchmarks.draining import commit_backlog, wait_until_drained
from benchmarks.live import delays_ms
from benchmarks.plan import Plan
from benchmarks.processes import cpu_seconds, wait_until
from benchmarks.receivers import Receiver, open_silent_endpoints, open_timed_receiver
from benchmarks.results import Results
from benchmarks.rig import Rig

QUIET_GAP_SECONDS = 0.2
# As many terms as fit in a filter's 1,000 characters.
COSTLY_FILTER = " or ".join(["1 in data.a"] * 66)
# More than a subscription's 32 requests in flight.
SILENT_BACKLOG = 40


def neighbours(rig: Rig, plan: Plan, results: Results) -> None:
    cases: dict[str, Callable[[Neighbourhood], None]] = {
        "burst": lambda scene: scene.burst(plan.burst, subscriptions=1),
        "fan_out": lambda scene: scene.burst(plan.burst // 30, SUBSCRIPTIONS_IN_A_STORE),
        "costly_filters": lambda scene: scene.costly_filters(plan.costly_rows),
        "silent_endpoints": lambda scene: scene.silent_endpoints(plan.silent_stores, plan.silent_seconds),
    }
    with open_timed_receiver(rig.folder) as quiet:
        for case in plan.turns("neighbours", list(cases), plan.side_rounds):
            rig.reset()
            install_rowcast(rig, store_column="shop")
            subscribe(rig, quiet.urls[0], store="quiet")
            cases[case](Neighbourhood(rig, results, f"neighbours.{case}", quiet))


class Neighbourhood:
    """One case: the store `quiet`, which has a receiver of its own, and a way to trouble it."""

    def __init__(self, rig: Rig, results: Results, name: str, quiet: Receiver) -> None:
        self._rig = rig
        self._results = results
        self._name = name
        self._quiet = quiet
        self._rowcast = Rowcast()

    def burst(self, rows: int, subscriptions: int) -> None:
        subscribe(self._rig, self._rig.nginx.urls[0], subscriptions)
        with self._rowcast.start(self._rig):
            commit_backlog(self._rig, self._rowcast, rows)
            self._write_quietly_until_delivered(rows * subscriptions)

    def costly_filters(self, rows: int) -> None:
        """Only the last row passes the filters, which shows that the costly store was matched to its end."""
        rig = self._rig
        rig.run("rowcast.track_lists")
        rig.run("rowcast.subscribe_to_lists", url=rig.nginx.urls[0], filter=COSTLY_FILTER)
        with self._rowcast.start(rig):
            rig.run("rig.add_lists", count=rows)
            self._write_quietly_until_delivered(SUBSCRIPTIONS_IN_A_STORE)

    def silent_endpoints(self, stores: int, seconds: int) -> None:
        """First the quiet store's delay, from the backlog's commit on. Then the cost of waiting alone."""
        rig, name, results = self._rig, self._name, self._results
        # The endpoints close first, so that the workers have no requests to wait for when they stop.
        with self._rowcast.start(rig) as workers, open_silent_endpoints(stores) as urls:
            for number, url in enumerate(urls):
                # With one store, the orders go to the default one.
                store = f"shop-{number}" if stores > 1 else "default"
                subscribe(rig, url, SUBSCRIPTIONS_IN_A_STORE, store=store)
            wait_until(lambda: rig.run("rowcast.is_matched"), "the inbox to empty")
            commit_backlog(rig, self._rowcast, stores * SILENT_BACKLOG, stores)
            ends_at = time.monotonic() + seconds
            self._write_quietly(lambda: time.monotonic() > ends_at)

            def used() -> tuple[float, int]:
                return cpu_seconds(workers) + (rig.postgres_cpu_seconds() or 0), rig.run("rig.next_xid")

            cpu_before, xid_before = used()
            with rig.watching_statements():
                time.sleep(seconds)
                cpu, xid = used()
            results.add(f"{name}_cpu", "% of a core", (cpu - cpu_before) / seconds * 100)
            results.add(f"{name}_transaction_ids", "ids/s", (xid - xid_before) / seconds)
            owed = stores * SUBSCRIPTIONS_IN_A_STORE * SILENT_BACKLOG
            deliveries, distinct = rig.rows("rowcast.count_waiting_deliveries")[0]
            results.count(f"{name}_cpu", owed - distinct, deliveries - distinct)

    def _write_quietly_until_delivered(self, deliveries: int) -> None:
        rig, started_at = self._rig, time.monotonic()
        ended_at = self._write_quietly(lambda: rig.nginx.requests() >= deliveries)
        wait_until_drained(rig, self._rowcast, rig.nginx, deliveries)
        name = f"{self._name}_noisy_store_done"
        self._results.add(name, "s", ended_at - started_at, rig.nginx.receipts(), deliveries)

    def _write_quietly(self, is_over: Callable[[], bool]) -> float:
        """Writes five rows a second until the trouble is over, records their delay, and gives that time."""
        rig, order_ids = self._rig, []
        self._quiet.forget()

        def write() -> bool:
            order_ids.append(rig.run("rig.insert_quietly"))
            return is_over()

        wait_until(write, "the noisy store's deliveries", 180, poll=QUIET_GAP_SECONDS)
        ended_at, writes = time.monotonic(), len(order_ids)
        self._quiet.wait_for(writes)
        wait_until(lambda: len(rig.rows("rowcast.quiet_write_times")) >= writes, "the quiet store", poll=0.2)
        receipts = self._quiet.receipts()
        delays = delays_ms(receipts, dict(rig.rows("rowcast.quiet_write_times")))
        self._results.add(f"{self._name}_median", "ms", median(delays))
        self._results.add(f"{self._name}_slowest", "ms", max(delays), receipts, writes)
        return ended_at
