import threading
from contextlib import suppress

import pytest
from django.db import IntegrityError, connection, connections, transaction
from django.db.models import F
from ledger.models import Entry
from market.models import Counter, Order

from rowcast.api import App, Failure, Harness, InvalidInput, emit, set_actor, set_context
from rowcast.api.django import DjangoApp, acting_as
from rowcast.api.framework.testing import clean_harness

pytestmark = pytest.mark.django_db(transaction=True, databases=["default", "ledger"])


@pytest.fixture
def app(request):
    yield DjangoApp("cases")
    sql("update rowcast.subscribers set deleted_at = now() where deleted_at is null returning 1")


def sql(text):
    with connection.cursor() as cursor:
        cursor.execute(text)
        return cursor.fetchall()


def test_orm_writes_carry_the_handlers_actor_store_and_depth(app):
    @app.on("tick.sent")
    def plain(event, given):
        assert given is connections["default"]
        Order.objects.create(status="plain")
        with acting_as("robot:1"):
            Order.objects.create(status="named")
        emit(given, "tick.relayed")
        Entry.objects.create()
        transaction.on_commit(lambda: Order.objects.create(status="committed"))

    @app.on("tick.sent")
    async def asynchronous(event):
        with acting_as("robot:1"):
            await Order.objects.acreate(status="async named")
        await Order.objects.acreate(status="async")

    harness, ledger = clean_harness("default", app), clean_harness("ledger", App())
    emit(connection, "tick.sent", store="beta")
    actors = {event.data["status"]: event.actor.partition(":")[0] for event in harness.events("order.*")}
    assert actors.pop("async named") == "robot"
    assert actors == {"plain": "flow", "named": "robot", "committed": "flow", "async": "flow"}
    for event in (harness.one("tick.relayed"), ledger.one("entry.created")):
        assert (event.actor[:5], event.store_id) == ("flow:", "beta")
    assert sql("select distinct depth from rowcast.event_log where type <> 'tick.sent'") == [(1,)]


def test_a_handler_that_fails_in_any_way_commits_nothing(app):
    release = threading.Event()

    @app.on("tick.sent")
    async def raises(event):
        await Order.objects.acreate()
        raise KeyError

    @app.on("tick.sent")
    def swallows(event):
        Order.objects.create()
        with suppress(IntegrityError):
            Order.objects.create(status=None)

    @app.on("tick.sent", timeout=0.3)
    def hangs(event):
        Order.objects.create()
        release.wait(60)

    harness = clean_harness("default", app)
    emit(connection, "tick.sent")
    harness.drain(check=False)
    release.set()
    for thread in threading.enumerate():
        if thread.name == "rowcast-call":
            thread.join(60)
    assert sorted(sql("select error from rowcast.deliveries")) == [
        ("exception",),
        ("exception",),
        ("timeout",),
    ]
    assert Order.objects.count() == 0


def test_a_projection_that_fails_midway_counts_each_event_once(app):
    failures = [Failure("Not yet")]

    @app.projection("orders", "order.created")
    def count(events):
        for number, _ in enumerate(events):
            Counter.objects.update(value=F("value") + 1)
            if number == 1 and failures:
                raise failures.pop()

    @count.reset
    def start_again():
        Counter.objects.all().delete()
        Counter.objects.create()

    harness = clean_harness("default", app)
    Order.objects.bulk_create(Order() for _ in range(3))
    harness.drain(check=False)
    assert (failures, Counter.objects.get().value) == ([], 0)
    harness.skip_waits()
    harness.drain()
    assert Counter.objects.get().value == 3


@pytest.mark.parametrize(("kind", "lifetime"), [(App, 0), (App, None), (DjangoApp, None)])
def test_connections_are_bounded_by_concurrency(app, monkeypatch, kind, lifetime):
    monkeypatch.setitem(connection.settings_dict, "CONN_MAX_AGE", lifetime)
    bounded, used, most_open = kind("cases"), set(), [0]

    @bounded.on("tick.sent", concurrency=3)
    def read(event):
        Order.objects.count()
        used.add(connection.connection)
        most_open[0] = max(most_open[0], sum(not each.closed for each in list(used)))

    harness = clean_harness("default", bounded)
    sql(f"select rowcast.emit('tick.sent') from generate_series(1, {100 if lifetime is None else 12})")
    harness.drain()
    assert 1 <= most_open[0] <= 3
    assert all(each.closed for each in used)


def test_the_helpers_take_djangos_connection():
    harness = Harness()
    with pytest.raises(InvalidInput, match=r"transaction\.atomic"):
        set_actor(connection, "user:1")
    with transaction.atomic():
        set_actor(connection, "user:1")
        set_context(connection, {"reason": "100%"})
        Order.objects.create()
    event = harness.one("order.created")
    assert (event.actor, event.context) == ("user:1", {"reason": "100%"})
