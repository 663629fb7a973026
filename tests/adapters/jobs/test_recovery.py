import signal
import threading

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.rows import namedtuple_row

from rowcast.adapters.postgres.migrator import migrate
from tests.adapters.shop import add_orders, deliveries, logged, order_ids, order_of, state, subscribe
from tests.support.waiting import wait_for


@pytest.fixture
def gated(make_receiver):
    """A receiver that answers only once its `gate` is set."""
    gate = threading.Event()
    receiver = make_receiver(lambda request: gate.wait(60) and 200)
    receiver.gate = gate
    yield receiver
    gate.set()


def delivery_ids(receiver):
    return {(order_of(request), request.headers["webhook-id"]) for request in receiver.requests}


def test_workers_killed_while_matching_sending_and_recovering_lose_nothing(db, database_url, gated, cli):
    subscribe(db, gated.url)
    add_orders(db, 1, 200)
    blocked = "select from pg_locks where not granted and relation = 'rowcast.pending_deliveries'::regclass"

    # The matcher has appended to the log, and waits to add the deliveries.
    with psycopg.connect(database_url) as obstacle:
        obstacle.execute("lock table rowcast.pending_deliveries in share mode")
        worker = cli.start("worker")
        wait_for(lambda: db.execute(blocked).rowcount and not logged(db))
        worker.stop(signal.SIGKILL)

    worker = cli.start("worker")
    gated.wait_for(32)
    worker.stop(signal.SIGKILL)

    # This one has to revoke the dead worker's lease, which is aged here to spare most of the wait.
    db.execute("update rowcast.dispatchers set renewed_at = renewed_at - interval '15 seconds'")
    worker = cli.start("worker")
    gated.wait_for(64, timeout=60)
    worker.stop(signal.SIGKILL)

    db.execute("delete from rowcast.dispatchers")
    gated.gate.set()
    cli.start("worker")
    wait_for(lambda: len(deliveries(db, "delivered")) == 200, timeout=60)
    assert sorted(order for order, _ in delivery_ids(gated)) == list(range(1, 201))
    assert len(logged(db, "order.created")) == 200


def test_a_stopping_worker_finishes_what_is_in_flight_and_frees_its_lease(db, gated, cli):
    subscription = subscribe(db, gated.url, max_concurrency=4)
    add_orders(db, 1, 4)
    worker = cli.start("worker")
    gated.wait_for(4)
    worker.process.terminate()
    elected = """select from pg_locks where (classid, objid) = (1919907683, 4)
                 and database = (select oid from pg_database where datname = current_database())"""
    wait_for(lambda: not db.execute(elected).rowcount)
    gated.gate.set()
    assert worker.process.wait(30) == 0
    assert len(deliveries(db, "delivered")) == len(gated.requests) == 4
    assert state(db, subscription).slots == {}
    assert not db.execute("table rowcast.dispatchers").rowcount


def test_a_job_that_has_lost_its_lease_records_nothing(db, gated, make_worker):
    subscribe(db, gated.url)
    add_orders(db, 1)
    worker = make_worker()
    gated.wait_for(1)
    db.execute("delete from rowcast.dispatchers; update rowcast.subscribers set enabled = false")
    gated.gate.set()
    worker.stop()
    assert [(delivery.status, delivery.attempt) for delivery in deliveries(db)] == [("pending", 0)]


@pytest.mark.parametrize(
    "victims",
    [
        "pid in (select pid from pg_locks where locktype = 'advisory')",
        "query ~ 'renew_lease|record_outcomes'",
        "true",
    ],
)
def test_a_worker_comes_back_after_losing_connections(db, receiver, worker, victims):
    subscribe(db, receiver.url)
    add_orders(db, 1)
    wait_for(lambda: deliveries(db, "delivered"))
    end_victims = f"""select pg_terminate_backend(pid) from pg_stat_activity
                      where datname = current_database() and application_name = 'rowcast' and ({victims})"""
    wait_for(lambda: db.execute(end_victims).rowcount)
    add_orders(db, 2)
    wait_for(lambda: len(deliveries(db, "delivered")) == 2)
    assert order_ids(receiver) == [1, 2]


@pytest.mark.parametrize("ending", ["stop", "crash"])
def test_a_worker_outlives_its_database(private_postgres, settings, receiver, make_worker, caplog, ending):
    def connect():
        return psycopg.connect(url, autocommit=True, row_factory=namedtuple_row)

    url = private_postgres.create_database("shop")
    migrate(url)
    make_worker(replace(settings, database_url=url))
    with connect() as db:
        db.execute(
            "create table orders (id int primary key); select rowcast.track('orders', resource => 'order')"
        )
        subscribe(db, receiver.url)
        add_orders(db, 1, 500)
    receiver.wait_for(1)

    getattr(private_postgres, ending)()
    wait_for(lambda: "Lost the database" in caplog.text, timeout=60)
    private_postgres.start()
    with connect() as db:
        add_orders(db, 501)
        wait_for(lambda: len(deliveries(db, "delivered")) == 501, timeout=60)
    assert sorted(order for order, _ in delivery_ids(receiver)) == list(range(1, 502))


def test_deliveries_go_on_under_an_open_repeatable_read_transaction(db, database_url, receiver, worker):
    subscribe(db, receiver.url)
    with psycopg.connect(database_url) as report:
        report.execute("set transaction isolation level repeatable read")
        report.execute("select pg_current_xact_id(), count(*) from orders")
        for first in range(1, 1000, 100):
            add_orders(db, first, first + 99)
            receiver.wait_for(first + 99)
    wait_for(lambda: len(deliveries(db, "delivered")) == 1000)

    # Once it has ended, nothing of Rowcast's own keeps vacuum from clearing the queues.
    def queue_is_cleared():
        db.execute("vacuum rowcast.pending_deliveries")
        return db.execute("select pg_relation_size('rowcast.pending_deliveries') = 0").fetchone()[0]

    wait_for(queue_is_cleared)
