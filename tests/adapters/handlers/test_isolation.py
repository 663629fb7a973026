"""Handlers that misbehave fail visibly, and hold up nobody else."""

import asyncio
import enum
import sys
import threading

import msgspec
import pytest

from rowcast.adapters.apps.extension import MOST_OVERDUE_CALLS
from rowcast.api import Event
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")
PRIVATE = "a private status"
RUNS = """select substr(s.name, 5) as name, d.status, d.error, d.error_detail
          from rowcast.deliveries d join rowcast.subscribers s on s.id = d.flow_id"""


class Status(enum.Enum):
    NEW = "new"


class Order(msgspec.Struct):
    status: Status


class Parcel(msgspec.Struct):
    weight: int


@pytest.fixture
def release(start_worker):
    event = threading.Event()
    yield event
    event.set()


def test_every_way_of_failing_is_a_visible_attempt_without_row_data(app, db, start_worker, release, caplog):
    on = app.on("order.created", retries=1, timeout=1)

    @on
    def raises(event):
        raise ValueError(event.data["status"])

    @on
    def exits(event):
        sys.exit(event.data["status"])

    @on
    async def cancels_itself(event):
        raise asyncio.CancelledError

    @on
    async def times_out_inside(event):
        raise TimeoutError

    @on
    def hangs(event):
        release.wait()

    @on
    async def ignores_cancellation(event):
        while not release.is_set():
            try:
                await asyncio.sleep(0.05)
            except asyncio.CancelledError:
                continue

    @on
    def wrong_value(order: Order):
        pass

    @on
    def missing_field(event: Event[Parcel]):
        pass

    start_worker()
    db.execute("insert into orders values (1, 0, %s)", [PRIVATE])
    wait_for(lambda: [run.status for run in db.execute(RUNS)] == ["failed"] * len(app.functions))

    runs = {run.name: run for run in db.execute(RUNS)}
    assert {name: run.error for name, run in runs.items()} == {
        **dict.fromkeys(["raises", "exits", "cancels_itself", "times_out_inside"], "exception"),
        **dict.fromkeys(["hangs", "ignores_cancellation"], "timeout"),
        **dict.fromkeys(["wrong_value", "missing_field"], "undecodable"),
    }
    assert runs["raises"].error_detail.startswith("ValueError in raises, test_isolation.py line ")
    assert runs["hangs"].error_detail == "It did not finish within 1 s."
    assert "`$.status`" in runs["wrong_value"].error_detail
    assert "missing required field `weight`" in runs["missing_field"].error_detail
    assert any(record.msg == "A function failed" for record in caplog.records)
    assert PRIVATE not in repr(runs) + repr([vars(record) for record in caplog.records])


def test_others_are_served_while_handlers_hang_raise_and_fail_to_decode(
    app, db, start_worker, release, receiver
):
    hanging, served, projected = [], [], []
    on = app.on("order.created", timeout=3600, concurrency=50)

    @on
    def hangs(event):
        hanging.append(event.id)
        release.wait()

    @app.on("order.created", timeout=3600, concurrency=12)
    def hangs_with_a_connection(event, connection):
        hanging.append(event.id)
        release.wait()

    @on
    async def blocks_its_loop(event):
        release.wait()

    @on
    def raises(event):
        raise ValueError

    @on
    def undecodable(parcel: Parcel):
        pass

    @on
    def healthy(event):
        served.append(event.id)

    app.projection("stuck", "order.*", timeout=3600)(lambda events, connection: release.wait())
    app.projection("healthy", "order.*")(lambda events, connection: projected.extend(events))
    db.execute("select rowcast.subscribe('crm', '{order.*}', %s)", [receiver.url])
    start_worker()

    db.execute("insert into orders select generate_series(1, 50)")
    wait_for(lambda: len(hanging) == 62)
    db.execute("insert into orders select generate_series(51, 60)")
    receiver.wait_for(60)
    wait_for(lambda: len(served) == len(projected) == 60)
    assert len(hanging) == 62


@pytest.mark.parametrize("kind", ["plain", "async"])
def test_calls_that_never_return_are_bounded_and_recovered_from(app, db, start_worker, release, kind):
    calls = []

    def hangs(event):
        calls.append(event.id)
        release.wait()

    async def blocks(event):
        hangs(event)

    app.on("order.created", retries=1, timeout=0.05, concurrency=4)(hangs if kind == "plain" else blocks)
    start_worker()
    db.execute("insert into orders select generate_series(1, 60)")
    wait_for(lambda: [run.status for run in db.execute(RUNS)] == ["failed"] * 60)
    assert 0 < len(calls) < MOST_OVERDUE_CALLS + 4
    assert any("still hanging" in run.error_detail for run in db.execute(RUNS))

    release.set()
    ids = iter(range(61, 10_000))

    def recovered():
        db.execute("insert into orders values (%s)", [next(ids)])
        return any(run.status == "delivered" for run in db.execute(RUNS))

    wait_for(recovered)


def test_a_hanging_function_loses_its_locks_and_its_writes(app, db, start_worker, release):
    locked = threading.Event()

    @app.on("order.created", retries=1, timeout=1.5)
    def hangs(event, connection):
        connection.execute("update orders set total = 99")
        locked.set()
        # Never idle for long, so no timeout of the server's would end it.
        while not release.wait(0.05):
            connection.execute("select 1")

    start_worker()
    db.execute("insert into orders values (1, 0)")
    assert locked.wait(30)
    db.execute("set lock_timeout = '30s'")
    assert db.execute("update orders set total = total + 1 returning total").fetchone().total == 1


def test_a_worker_exits_though_its_handlers_never_will(db, cli):
    (cli.folder / "stuck.py").write_text(
        """
import threading
from rowcast.api import App
app = App()

@app.on("order.created", retries=1, timeout=0.1)
def plain(event):
    threading.Event().wait()

@app.on("order.created", retries=1, timeout=0.1)
async def blocking(event):
    threading.Event().wait()
"""
    )
    worker = cli.start("worker", "--app", "stuck:app")
    worker.wait_for_output("Worker ready")
    db.execute("insert into orders values (1, 0)")
    wait_for(lambda: [run.error for run in db.execute(RUNS)] == ["timeout"] * 2)
    assert worker.stop() == 0
