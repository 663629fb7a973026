from contextlib import suppress
from decimal import Decimal

import msgspec
import psycopg
import pytest

from rowcast.api import App, Event, Failure, Harness, emit, publish
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")

PROGRAM = """
from pathlib import Path
from rowcast.api import App
app = App()

@app.projection("sums", "order.created")
def sums(events, connection):
    assert not Path("broken").exists()
    connection.execute("update sums set total = total + %s", [sum(event.data["total"] for event in events)])

@sums.reset
async def clear(connection):
    await connection.execute("update sums set total = 0")

@app.projection("no_reset", "order.created")
def no_reset(events, connection):
    pass
"""


class Order(msgspec.Struct):
    total: Decimal


@pytest.fixture(autouse=True)
def total(db):
    db.execute("create table sums as select 0::numeric as total")
    return lambda: db.execute("select total from sums").fetchone().total


@pytest.fixture
def program(cli):
    (cli.folder / "reports.py").write_text(PROGRAM)
    return ("--app", "reports:app")


def state(db, name="sums"):
    return db.execute(
        "select stopped_reason, failure, checkpoint from rowcast.projections where name = %s", [name]
    ).fetchone()


def test_batches_come_in_order_from_the_start_of_the_log_without_the_bus(app, db, settings, drain):
    batches, acme = [], []

    @app.projection("all", ["order.*", "tick.*"], batch_size=3)
    async def everything(events: list[Event], connection):
        batches.append([event.resource_id for event in events])

    app.projection("acme", "*", store="acme")(lambda events, connection: acme.extend(events))
    db.execute("insert into orders select generate_series(1, 4)")
    db.execute("select rowcast.emit('other.thing') from generate_series(1, 2500)")
    publish(db, "internal", "tick.published", store="acme")
    emit(db, "tick.emitted", resource_id=5, store="acme")
    drain()

    Harness(settings, app).drain()
    assert batches == [["1", "2", "3"], ["4"], ["5"]]
    assert [event.type for event in acme] == ["tick.emitted"]
    assert (
        state(db, "acme").checkpoint == db.execute("select last_id from rowcast.log_head").fetchone().last_id
    )


def test_a_failed_batch_takes_no_effect_is_visible_and_is_tried_again(app, db, start_worker, total):
    mended = []

    @app.projection("sums", "order.created")
    def sums(orders: list[Order], connection):
        connection.execute("update sums set total = total + %s", [sum(order.total for order in orders)])
        if not mended:
            raise ValueError("a private value")

    start_worker()
    db.execute("insert into orders values (1, 0.1), (2, 0.2)")
    failure = wait_for(lambda: state(db).failure)
    assert "ValueError in sums" in failure
    assert "private" not in failure
    assert total() == 0

    mended.append(True)
    wait_for(lambda: state(db).failure is None)
    assert total() == Decimal("0.3")


def test_a_swallowed_sql_error_does_not_pass_for_success(app, db, settings):
    @app.projection("sums", "order.created")
    def sums(events, connection):
        with suppress(psycopg.Error):
            connection.execute("select 1 / 0")

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 1)")
    with pytest.raises(Failure, match="transaction failed"):
        harness.drain()
    assert state(db).checkpoint == "0"


def test_a_renamed_projection_starts_from_its_reset(db, settings, total):
    db.execute("insert into orders values (1, 1)")
    for name in ("sums", "renamed"):
        app = App()

        @app.projection(name, "order.created")
        async def count(events, connection):
            await connection.execute("update sums set total = total + %s", [len(events)])

        count.reset(lambda connection: connection.execute("update sums set total = 0"))
        Harness(settings, app).drain()
        assert total() == 1


def test_it_goes_on_after_its_connections_are_cut(app, db, start_worker, total):
    @app.projection("sums", "order.created")
    def count(events, connection):
        connection.execute("update sums set total = total + %s", [len(events)])

    start_worker()
    for number in (1, 2):
        db.execute("insert into orders values (%s)", [number])
        wait_for(lambda number=number: total() == number)
        db.execute(
            """select pg_terminate_backend(pid) from pg_stat_activity
               where datname = current_database() and usename = user and pid <> pg_backend_pid()"""
        )


def test_workers_take_turns(app, db, start_worker, total):
    seen = []

    @app.projection("sums", "order.created", batch_size=7)
    def sums(events, connection):
        seen.extend(event.id for event in events)
        connection.execute("update sums set total = total + %s", [len(events)])

    start_worker()
    start_worker()
    db.execute("insert into orders select generate_series(1, 500)")
    wait_for(lambda: total() >= 500)
    assert seen == [row.id for row in db.execute("select id from rowcast.event_log order by id")]


def test_a_notification_wakes_it_with_no_poll(app, db, start_worker, monkeypatch):
    monkeypatch.setattr("rowcast.adapters.handlers.projections.POLL_SECONDS", 3600)
    seen = []
    app.projection("sums", "order.created")(lambda events, connection: seen.extend(events))
    start_worker()
    for count in (1, 2, 3):
        db.execute("insert into orders values (%s)", [count])
        wait_for(lambda count=count: len(seen) == count)


def test_a_running_worker_does_a_rebuild_that_names_no_app(db, cli, program, total):
    db.execute("insert into orders values (1, 2.5), (2, 4)")
    cli.start("worker", *program)
    wait_for(lambda: total() == Decimal("6.5"))
    db.execute("update sums set total = 1000")
    assert "2 events" in cli("rebuild", "sums").stdout
    assert total() == Decimal("6.5")

    assert "There are: no_reset, sums" in cli("rebuild", "sum", status=1).stderr
    assert "no reset hook" in cli("rebuild", "no_reset", status=1).stderr
    (cli.folder / "broken").touch()
    assert "AssertionError in sums, reports.py" in cli("rebuild", "sums", status=1).stderr


def test_retention_stops_one_that_fell_behind_until_a_partial_rebuild(
    app, db, cli, program, settings, drain, total
):
    seen = []
    app.projection("sums", "order.created")(lambda events, connection: seen.extend(events))
    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 100)")
    drain()
    db.execute("update rowcast.event_log set id = '01' || repeat('0', 24)")
    drain()
    assert "Retention removed" in state(db).stopped_reason

    db.execute("insert into orders values (2, 7)")
    harness.drain()
    assert seen == []
    assert "Pass --partial" in cli("rebuild", "sums", *program, status=1).stderr
    cli("rebuild", "sums", "--partial", *program)
    assert (total(), state(db).stopped_reason) == (7, None)

    app.projection("late", "order.created")(lambda events, connection: seen.extend(events))
    Harness(settings, app).drain()
    assert "--partial" in state(db, "late").stopped_reason
    assert seen == []
