import asyncio
import functools
from datetime import UTC, datetime
from decimal import Decimal

import msgspec
import psycopg
import pytest

from rowcast.api import App, Event, Failure, Harness, Note, Tag, Wait, emit, publish, set_actor, set_store
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")
BIG_ID, EXACT = 9007199254740993, Decimal("12345678901234567890.123456789")


class Order(msgspec.Struct):
    id: int
    total: Decimal


def runs(db):
    return db.execute("select * from rowcast.deliveries order by id").fetchall()


def test_each_kind_of_annotation_gets_exact_numbers(app, db, settings):
    got = {}

    @app.on("order.created")
    def plain(event):
        got["plain"] = event

    @app.on("order.created")
    async def wrapped(event: "Event[Order]"):
        got["wrapped"] = event

    @app.on(["order.*"], filter="data.total > 100")
    def bare(order: Order):
        got.setdefault("bare", []).append(order)

    harness = Harness(settings, app)
    db.execute("insert into orders values (%s, %s)", [BIG_ID, EXACT])
    harness.drain()

    assert got["plain"].data == {"id": BIG_ID, "total": EXACT, "status": "new"}
    event = got["wrapped"]
    assert (event.data, event.resource_id, event.store_id) == (Order(BIG_ID, EXACT), str(BIG_ID), "default")
    assert abs(event.occurred_at - datetime.now(UTC)).total_seconds() < 100
    db.execute("insert into orders values (2, 100)")
    harness.drain()
    assert got["bare"] == [Order(BIG_ID, EXACT)]


def test_a_function_serves_every_store_or_one_and_the_bus_only_by_name(app, db, settings):
    got = set()
    for name, options in {"all": {}, "acme": {"store": "acme"}, "bus": {"bus_topic": "alerts"}}.items():
        app.on("disk.*", name=name, **options)(
            lambda event, name=name: got.add((name, event.store_id, event.type))
        )
    harness = Harness(settings, app)
    emit(db, "disk.added")
    emit(db, "disk.added", store="acme")
    publish(db, "alerts", "disk.full")
    harness.drain()
    assert got == {
        ("all", "default", "disk.added"),
        ("all", "acme", "disk.added"),
        ("acme", "acme", "disk.added"),
        ("bus", "default", "disk.full"),
    }


def test_writes_carry_the_function_as_actor_and_the_events_store(app, db, settings):
    @app.on("order.created")
    def own_connection(event):
        with psycopg.connect(settings.database_url, autocommit=True) as connection:
            emit(connection, "audit.noted")
            with connection.transaction():
                set_actor(connection)
                connection.execute("insert into audits values (1)")

    @app.on("order.created")
    async def given_connection(event, connection):
        await connection.execute("update orders set status = 'seen'")
        await publish(connection, "audit", "audit.published")

    db.execute("create table audits (id int primary key); select rowcast.track('audits', 'audit')")
    harness = Harness(settings, app)
    with db.transaction():
        set_store(db, "acme")
        db.execute("insert into orders values (1, 5)")
    ids = dict(db.execute("select name, 'flow:' || id from rowcast.subscribers").fetchall())
    own, given = ids["app.own_connection"], ids["app.given_connection"]

    assert {(event.type, event.actor, event.store_id) for event in harness.events()[1:]} == {
        ("audit.noted", own, "acme"),
        ("audit.created", own, "acme"),
        ("order.updated", given, "acme"),
        ("audit.published", given, "acme"),
    }
    assert {row.depth for row in db.execute("select depth from rowcast.event_log")} == {None, 1}


def test_a_function_that_causes_itself_stops_at_the_depth_limit(app, db, settings):
    @app.on("order.*")
    def add_one(event, connection):
        connection.execute("update orders set total = total + 1")

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    with pytest.raises(Failure, match="loop"):
        harness.drain()
    assert db.execute("select total from orders").fetchone().total == 10
    assert (runs(db)[-1].status, runs(db)[-1].error) == ("failed", "depth_limit")


def test_a_failed_attempt_writes_nothing_and_is_retried(app, db, settings):
    attempts = []

    @app.on("order.created")
    def flaky(event, connection):
        attempts.append(event.id)
        connection.execute("update orders set total = total + 1")
        if len(attempts) == 1:
            raise ConnectionError

    harness = Harness(msgspec.structs.replace(settings, retry_schedule=(3600,)), app)
    db.execute("insert into orders values (1, 0)")
    with pytest.raises(ConnectionError):
        harness.drain()
    harness.skip_waits()
    assert harness.one("order.updated").data["total"] == 1
    assert [(run.status, run.attempt) for run in runs(db)] == [("delivered", 2)]


def test_a_failure_shows_its_message_and_may_refuse_a_retry(app, db, settings, api):
    @app.on("order.created")
    def picky(event):
        raise Failure("No price list for this order.", retry=False)

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    harness.drain(check=False)
    (run,) = api.get("/api/deliveries?status=dead").json()["deliveries"]
    assert (run["attempt"], run["error"], run["errorDetail"]) == (
        1,
        "exception",
        "No price list for this order.",
    )
    assert run["subscriptionId"] is None
    assert run["flowId"] == db.execute("select id from rowcast.subscribers").fetchone().id


def test_returned_actions_run_once_and_keep_row_values_as_text(app, db, settings):
    calls = []

    @app.on("order.created")
    def annotate(event):
        calls.append(event.id)
        return [Note(f"Status: {event.data['status']}"), Wait(3600), {"type": "note", "text": "later"}]

    @app.on("order.created")
    async def label(event):
        return Tag(add=["seen"])

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0, '{{data.total}}')")
    harness.drain()
    assert sorted(run.status for run in runs(db)) == ["delivered", "pending"]
    harness.skip_waits()
    harness.drain()
    assert {row.text for row in db.execute("select text from rowcast.notes")} == {
        "Status: {{data.total}}",
        "later",
    }
    assert db.execute("select tag from rowcast.tags").fetchall() == [("seen",)]
    assert len(calls) == 1


def test_returning_something_else_is_a_visible_mistake(app, db, settings):
    app.on("order.created", name="odd")(lambda event: "done")
    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    with pytest.raises(Failure, match=r"app\.odd: actions\[0\]"):
        harness.drain()
    assert [(run.status, run.error) for run in runs(db)] == [("failed", "invalid_action")]


def test_order_and_concurrency_hold(app, db, settings):
    seen, running, peaks = [], set(), []

    @app.on("order.updated", ordered=True, concurrency=2)
    async def slowest_first(order: Order):
        running.add(order.id)
        peaks.append(len(running))
        await asyncio.sleep(0.03 / int(order.total))
        running.remove(order.id)
        seen.append((order.id, order.total))

    db.execute("insert into orders select generate_series(1, 4), 0")
    harness = Harness(settings, app)
    for _ in range(3):
        db.execute("update orders set total = total + 1")
    harness.drain()
    assert sorted(seen, key=lambda each: each[0]) == [
        (id, total) for id in (1, 2, 3, 4) for total in (1, 2, 3)
    ]
    assert max(peaks) == 2


def test_runs_follow_the_name_and_wait_while_it_is_missing(db, settings, cli, caplog):
    def app_with(name, call):
        app = App("shop")
        app.on("order.created", name=name)(call)
        return app

    got = []
    Harness(settings, app_with("thank", got.append))
    db.execute("insert into orders values (1, 0)")
    Harness(settings, app_with("renamed", lambda event: None)).drain()
    assert [record.function for record in caplog.records if "no longer" in record.msg][:1] == ["shop.thank"]
    assert [run.status for run in runs(db)] == ["pending"]

    Harness(settings, app_with("thank", got.append)).drain()
    assert [event.resource_id for event in got] == ["1"]

    db.execute("insert into orders values (2, 0)")
    harness = Harness(settings, app_with("thank", got.append))
    assert ["shop.renamed", "function", "(all)", "1"] in [
        line.split()[:4] for line in cli("handlers", "list").stdout.splitlines()
    ]
    cli("handlers", "forget", "shop.renamed")
    harness.drain()
    assert [run.error for run in runs(db) if run.status != "delivered"] == ["missing"]
    assert "no function or projection" in cli("handlers", "forget", "shop.renamed", status=1).stderr


def test_a_function_that_moves_to_another_store_leaves_the_old_one(app, db, settings, start_worker):
    got = []
    app.on("tick.counted", name="count", store="acme")(lambda event: got.append(event.store_id))
    start_worker()
    emit(db, "tick.counted", store="acme")
    wait_for(lambda: got)

    moved = App()
    moved.on("tick.counted", name="count", store="other")(lambda event: None)
    Harness(settings, moved)
    with db.transaction():
        emit(db, "tick.counted", store="acme")
        emit(db, "tick.counted", store="other")
    wait_for(lambda: "other" in got)
    assert [run.store_id for run in runs(db)] == ["acme", "other"]


def test_a_decorated_async_function_is_awaited(app, db, settings):
    got = []

    def traced(call):
        return functools.wraps(call)(lambda *arguments: call(*arguments))

    @app.on("order.created")
    @traced
    async def note(order: "Order"):
        got.append(order)

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 2)")
    harness.drain()
    assert got == [Order(1, Decimal(2))]


@pytest.mark.parametrize("own_connection", [False, True])
def test_another_actor_is_kept_and_does_not_hide_a_loop(app, db, settings, own_connection):
    @app.on("order.*")
    def add_one(event, given):
        with psycopg.connect(settings.database_url) as own:
            connection = own if own_connection else given
            set_actor(connection, "user:7")
            emit(connection, "audit.noted")
            connection.execute("update orders set total = total + 1 where total < 20")

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    assert {event.actor for event in harness.drain(check=False)[1:]} == {"user:7"}
    assert db.execute("select total from orders").fetchone().total == 10
    assert runs(db)[-1].error == "depth_limit"
