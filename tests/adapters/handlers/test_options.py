"""Several topics, rate limits, Retry, error hooks, reused threads and the isolation level."""

import threading
from datetime import timedelta

import pytest

from rowcast.adapters.handlers import threads
from rowcast.api import Harness, InvalidInput, Retry, emit
from tests.support.waiting import wait_for


def test_retry_rolls_back_waits_and_spends_no_attempt(app, db, settings, orders):
    busy, errors = [True], []
    app.on_error(lambda error, event: errors.append(error))

    @app.on("tick.sent")
    def begin_chain(event, connection):
        emit(connection, "tick.relayed")

    @app.on("tick.missed", "tick.relayed", retries=1)
    def insert(event, connection):
        connection.execute("insert into orders (id) values (1)")
        if busy:
            raise Retry(after=timedelta(hours=1))

    @app.projection("copies", "tick.missed", "tick.relayed")
    def copies(events, connection):
        connection.execute("insert into orders (id) values (2)")
        if busy:
            raise Retry(after=3600)

    harness = Harness(settings, app)
    emit(db, "tick.sent")
    for _ in range(3):
        harness.skip_waits()
        assert harness.events("order.*") == []
    waits = "next_attempt_at > now() + '59 min'"
    assert db.execute(f"select attempt, {waits} from rowcast.pending_deliveries").fetchall() == [(0, True)]
    postponed = "select failure, retry_at > now() + '59 min' from rowcast.projections"
    assert db.execute(postponed).fetchall() == [(None, True)]
    busy.clear()
    harness.skip_waits()
    assert sorted(event.resource_id for event in harness.events("order.*")) == ["1", "2"]
    assert db.execute("select begun_count from rowcast.chains").fetchall() == [(2,)]
    assert errors == []


@pytest.mark.parametrize("after", ["soon", float("nan"), timedelta(days=31)])
def test_a_retry_needs_a_time(after):
    with pytest.raises(InvalidInput, match="after takes seconds"):
        Retry(after)


def test_error_hooks_get_each_exception_with_its_event(app, db, settings):
    heard = []

    @app.on_error
    def broken(error, event):
        raise SystemExit

    @app.on_error
    async def note(error, event):
        heard.append((repr(error), event.data))

    @app.on("tick.sent")
    def function(event):
        raise KeyError("function")

    @app.projection("sums", "tick.sent")
    def sums(events, connection):
        raise KeyError("projection")

    harness = Harness(settings, app)
    emit(db, "tick.sent", {"n": 1})
    harness.drain(check=False)
    assert {name for name, _ in heard} == {"KeyError('function')", "KeyError('projection')"}
    assert all(data == {"n": 1} for _, data in heard)
    assert db.execute("select error from rowcast.deliveries").fetchall() == [("exception",)]


def test_a_rate_limit_holds_later_calls_back(app, db, settings, start_worker):
    calls = []
    app.on("tick.sent", name="limited", rate_limit=0.01)(lambda event: calls.append(event))
    start_worker()
    db.execute("select rowcast.emit('tick.sent') from generate_series(1, 3)")
    wait_for(lambda: db.execute("select 1 from rowcast.deliveries where status = 'delivered'").fetchall())
    held = "select next_start_at > now() + '30 s' from rowcast.subscriber_states"
    wait_for(lambda: db.execute(held).fetchone()[0])
    assert len(calls) == 1


def test_threads_are_reused_replaced_when_they_hang_and_ended_when_idle(app, db, start_worker, monkeypatch):
    used, release = [], threading.Event()

    @app.on("tick.sent", concurrency=1, timeout=1, retries=1)
    def note(event):
        used.append(threading.current_thread())
        if event.data["n"] == 20:
            release.wait(60)

    start_worker()
    db.execute("select rowcast.emit('tick.sent', jsonb_build_object('n', n)) from generate_series(1, 40) n")
    wait_for(lambda: len(used) == 40)
    assert len(set(used)) == 2
    monkeypatch.setattr(threads, "IDLE_SECONDS", 0.01)
    release.set()
    wait_for(lambda: not used[0].is_alive())


def test_plain_and_async_handlers_have_one_isolation_level(app, db, settings):
    db.execute(f"alter database {db.info.dbname} set default_transaction_isolation = 'serializable'")
    levels = []

    @app.on("tick.sent")
    def plain(event, connection):
        levels.append(connection.execute("show transaction_isolation").fetchone()[0])

    @app.on("tick.sent")
    async def asynchronous(event, connection):
        levels.append((await (await connection.execute("show transaction_isolation")).fetchone())[0])

    harness = Harness(settings, app)
    emit(db, "tick.sent")
    harness.drain()
    assert levels == ["read committed"] * 2
