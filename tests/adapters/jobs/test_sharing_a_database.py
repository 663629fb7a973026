"""Workers beside an application: its dumps, open transactions, database defaults and races."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from rowcast.adapters.delivering.lease import Lease
from rowcast.adapters.jobs.housekeeping import tidy
from rowcast.adapters.postgres.database import open_database
from rowcast.core.delivery.slots import ClaimRequest
from rowcast.core.events.ids import new_id
from tests.adapters.shop import add_orders, deliveries, order_ids, subscribe
from tests.support.waiting import wait_for

BLOCKED = "select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'"


def set_default(db, assignment):
    db.execute(f'alter database "{db.info.dbname}" set {assignment}')


def with_pool(settings, work):
    async def run():
        async with open_database(settings) as database:
            return await work(database)

    return asyncio.run(run())


def add_delivery(db, subscription):
    """An event and its delivery, due since before now, as a matcher's slow transaction leaves them."""
    ids = {"event": new_id(), "delivery": new_id(), "subscriber": subscription.id}
    db.execute(
        """with event as (
               insert into rowcast.event_log (id, transaction_id, occurred_at, store_id, type, resource,
                                              actor, data, changed, previous, truncated)
               values (%(event)s, '1', now(), 'default', 'order.paid', 'order',
                       'db:shop', '{}', '{}', '{}', false))
           insert into rowcast.pending_deliveries
               (id, subscriber_id, store_id, event_id, event_type, next_attempt_at)
           values (%(delivery)s, %(subscriber)s, 'default', %(event)s, 'order.paid', '2020-01-01')""",
        ids,
    )
    return ids["delivery"]


@pytest.mark.parametrize("is_probe", [False, True])
def test_a_delivery_committed_while_due_ones_are_being_read_is_not_given_up(
    db, database_url, settings, receiver, drain, is_probe
):
    subscription = subscribe(db, receiver.url)

    async def claim(database):
        async with database.connection() as connection:
            lease = await Lease.take(connection)
            await lease.claim([ClaimRequest(subscription.id, None, "", 10, is_probe)])
            await lease.end()

    with ThreadPoolExecutor() as threads:
        with psycopg.connect(database_url) as matcher:
            matcher.execute("lock table rowcast.pending_deliveries")
            add_delivery(matcher, subscription)
            taken = threads.submit(with_pool, settings, claim)
            wait_for(lambda: db.execute(BLOCKED).rowcount)
        taken.result()
    assert [delivery.status for delivery in deliveries(db)] == ["pending"]
    drain()
    assert len(receiver.requests) == 1


def test_deliveries_go_on_under_the_locks_that_a_dump_holds(db, database_url, receiver, worker):
    subscribe(db, receiver.url)
    tables = db.execute(
        "select 'rowcast.' || tablename from pg_tables where schemaname = 'rowcast'"
    ).fetchall()
    with psycopg.connect(database_url) as dump:
        dump.execute(f"lock table {', '.join(name for (name,) in tables)} in access share mode")
        add_orders(db, 1)
        receiver.wait_for(1)
    assert order_ids(receiver) == [1]


def test_an_open_edit_of_a_url_holds_up_nobody(db, database_url, make_receiver, worker):
    edited, other = make_receiver(), make_receiver()
    edit = "select rowcast.subscribe('edited', '{order.*}', %s)"
    db.execute(edit, (edited.url,))
    subscribe(db, other.url)
    with psycopg.connect(database_url) as application:
        application.execute(edit, (f"{edited.url}/new",))
        # More wake-ups than the pool has connections.
        for order in range(1, 13):
            add_orders(db, order)
            other.wait_for(order)
            edited.wait_for(order)
    assert {request.path for request in edited.requests} == {"/hook"}


def test_a_batch_may_take_longer_than_the_databases_statement_timeout(db, receiver, drain):
    subscribe(db, receiver.url)
    db.execute(
        """create function dawdle() returns trigger language plpgsql
           as $$ begin perform pg_sleep(1.2); return null; end $$;
           create trigger dawdle after insert on rowcast.event_log execute function dawdle()"""
    )
    add_orders(db, 1)
    set_default(db, "statement_timeout = '1s'")
    drain()
    assert order_ids(receiver) == [1]


def test_a_worker_outlasts_the_databases_idle_session_timeout(db, receiver, make_worker, caplog):
    set_default(db, "idle_session_timeout = '500ms'")
    make_worker()
    sleepers = """select from pg_stat_activity where datname = current_database()
                  and application_name = 'rowcast'
                  and state = 'idle' and state_change < now() - interval '1 second'"""
    wait_for(lambda: db.execute(sleepers).rowcount >= 2, timeout=10)
    subscribe(db, receiver.url)
    add_orders(db, 1)
    receiver.wait_for(1)
    assert "Lost the database" not in caplog.text


def test_a_worker_neither_runs_serializable_nor_sends_what_a_crash_could_undo(db, receiver, drain):
    subscribe(db, receiver.url)
    add_orders(db, 1)
    db.execute(
        """create table seen (name text, isolation text, durability text);
           create function spy() returns trigger language plpgsql as $$ begin
               insert into public.seen values (
                   tg_table_name, current_setting('transaction_isolation'),
                   current_setting('synchronous_commit'));
               return null;
           end $$;
           create trigger spy after insert on rowcast.pending_deliveries execute function spy();
           create trigger spy after insert on rowcast.finished_deliveries for each row execute function spy();
           create trigger spy after update on rowcast.procrastinate_jobs execute function spy()"""
    )
    set_default(db, "default_transaction_isolation = serializable")
    set_default(db, "synchronous_commit = off")
    drain()
    seen = db.execute("select * from seen").fetchall()
    assert {row.name: row.isolation for row in seen} == {
        "pending_deliveries": "read committed",
        "finished_deliveries": "read committed",
        "procrastinate_jobs": "read committed",
    }
    assert {row.durability for row in seen if row.name.endswith("_deliveries")} == {"local"}


def test_losing_a_listener_does_not_make_others_wait_for_a_slow_endpoint(db, make_receiver, worker, caplog):
    gate = threading.Event()
    slow, healthy = make_receiver(lambda request: gate.wait(60) and 200), make_receiver()
    subscribe(db, slow.url, timeout_ms=60_000)
    subscribe(db, healthy.url)
    add_orders(db, 1)
    try:
        slow.wait_for(1)
        end_listener = """select pg_terminate_backend(pid) from pg_stat_activity
                          where datname = current_database() and query ~ 'due_subscribers'
                            and application_name = 'rowcast'"""
        wait_for(lambda: db.execute(end_listener).rowcount)
        wait_for(lambda: "Lost the database" in caplog.text)
        add_orders(db, 2)
        healthy.wait_for(2, timeout=20)
    finally:
        gate.set()
    assert order_ids(healthy) == [1, 2]


@pytest.mark.parametrize("call", ["abandon_deliveries(%s, 'missing')", "retry_deliveries(%s)"])
def test_giving_up_or_retrying_does_not_deadlock_with_a_job_that_reports(db, database_url, receiver, call):
    delivery_id = add_delivery(db, subscribe(db, receiver.url))
    db.execute("update rowcast.subscriber_states set outage_events = '{a,b,c,d,e}', resume_at = 'infinity'")
    with ThreadPoolExecutor() as threads, psycopg.connect(database_url, autocommit=True) as operator:
        # A report locks the subscriber's state, and then its deliveries.
        with psycopg.connect(database_url) as job:
            job.execute("update rowcast.subscriber_states set slots = '{}'")
            called = threads.submit(operator.execute, f"select rowcast.{call}", ([delivery_id],))
            wait_for(lambda: db.execute(BLOCKED).rowcount)
            job.execute("update rowcast.pending_deliveries set attempt = 1")
        assert called.result().fetchone() == (1,)


def test_housekeeping_clears_a_dead_workers_job(db, settings):
    db.execute(
        """begin;
           set local search_path = rowcast;
           insert into procrastinate_workers (last_heartbeat) values (now() - interval '1 hour');
           insert into procrastinate_jobs (queue_name, task_name) values ('rowcast_dead', 'rowcast.match');
           update procrastinate_jobs set status = 'doing', worker_id = (select id from procrastinate_workers);
           commit"""
    )
    with_pool(settings, tidy)
    assert not db.execute("select from rowcast.procrastinate_jobs").rowcount
