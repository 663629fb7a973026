"""One event causes a limited number of runs, however they multiply."""

import psycopg
import pytest

from rowcast.api import App, Harness, Publish, emit
from tests.adapters.targets.flow.making import make_flow
from tests.support.waiting import wait_for

LIMIT = 30
AGAIN = {"type": "publish", "topic": "loop", "eventType": "loop.again"}
ON_LOOP = {"type": "event_bus", "topic": "loop"}


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    monkeypatch.setattr("rowcast.adapters.targets.flow.chains.MAX_RUNS_IN_CHAIN", LIMIT)


def results(db):
    return db.execute("select status, error, error_detail from rowcast.deliveries").fetchall()


def test_a_flow_that_multiplies_ends_within_the_limit_for_each_event_across_workers(api, db, make_worker):
    make_flow(api, AGAIN, AGAIN, AGAIN, trigger=ON_LOOP)
    make_worker(), make_worker()
    db.execute("select rowcast.publish('loop', 'loop.again') from generate_series(1, 2)")
    busy = "select exists (select from rowcast.inbox) or exists (select from rowcast.pending_deliveries)"
    wait_for(lambda: not db.execute(busy).fetchone()[0])
    assert len(results(db)) == 2 * LIMIT
    assert {run.error for run in results(db)} == {None, "depth_limit"}
    assert any("limit of 30 runs" in (run.error_detail or "") for run in results(db))


def test_events_that_nothing_listens_for_take_no_room(api, db, drain):
    unheard = AGAIN | {"topic": "elsewhere"}
    make_flow(api, AGAIN, AGAIN, topics=["order.paid"])
    make_flow(api, *[unheard] * 20, trigger=ON_LOOP)
    db.execute("select rowcast.emit('order.paid')")
    drain()
    assert [run.status for run in results(db)] == ["delivered"] * 3


@pytest.mark.parametrize("through", ["the given connection", "its own connection", "a flow"])
def test_a_function_that_multiplies_is_called_within_the_limit(api, db, settings, through):
    app, calls = App(), []

    @app.on("loop.again", bus_topic="loop" if through == "a flow" else None, concurrency=2)
    def multiply(event, given):
        calls.append(event.id)
        if through == "a flow":
            given.execute("select rowcast.emit('loop.emitted')")
            return Publish("loop", "loop.again")
        if through == "the given connection":
            given.execute("select rowcast.emit('loop.again') from generate_series(1, 3)")
            return None
        with psycopg.connect(settings.database_url) as own:
            for _ in range(3):
                emit(own, "loop.again")
        return None

    harness = Harness(settings, app)
    if through == "a flow":
        make_flow(api, AGAIN, topics=["loop.emitted"])
        db.execute("select rowcast.publish('loop', 'loop.again')")
    else:
        db.execute("select rowcast.emit('loop.again')")
    harness.drain(check=False)
    flow_runs = db.execute(
        "select from rowcast.deliveries where event_type = 'loop.emitted' and error is null"
    )
    assert LIMIT / 2 < len(calls) + len(flow_runs.fetchall()) <= LIMIT
    assert {run.error for run in results(db)} == {None, "depth_limit"}


def test_dead_letters_do_not_give_a_loop_a_fresh_count(api, db, drain):
    make_flow(api, AGAIN, AGAIN, AGAIN, trigger=ON_LOOP)
    make_flow(api, AGAIN, topics=["delivery.failed"])
    db.execute("select rowcast.publish('loop', 'loop.again')")
    drain()
    assert len(db.execute("select from rowcast.events where type = 'loop.again'").fetchall()) == LIMIT
