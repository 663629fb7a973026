import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from rowcast.api.operations.operator import backfill as backfilling
from rowcast.api.operations.operator.backfill import LARGEST_BATCH, backfill
from rowcast.core.errors import InvalidInput
from tests.api.operations.operator.aged_log import column
from tests.support.waiting import wait_for

ROWS = 2 * LARGEST_BATCH + 7
SNAPSHOTS = "select resource_id::int from rowcast.inbox where type = 'order.snapshot' order by position"
EVERY_ID = list(range(1, ROWS + 1))


@pytest.fixture(autouse=True)
def existing_orders(db):
    db.execute(
        "create table orders (id int primary key, version int default 0, card_token text default 'tok_1')"
    )
    db.execute("insert into orders (id) select generate_series(1, %s)", [ROWS])
    db.execute(
        "analyze orders; select rowcast.track('orders', resource => 'order', exclude => '{card_token}')"
    )


@pytest.fixture
def fill(operate):
    return lambda report=lambda progress: None, table="orders", restart=False: operate(
        backfill, table, restart=restart, report=report
    )


def interrupt(progress):
    # On a busy machine, the first batch may run out of time and record nothing.
    if progress.new_rows:
        raise InterruptedError


def test_the_command_records_each_row_once_and_draws_a_bar_on_a_terminal(db, cli):
    result = cli("backfill", "orders", env={"TTY_COMPATIBLE": "1", "TERM": "xterm"})
    assert f"{ROWS}/{ROWS}" in result.stderr
    assert f"public.orders: {ROWS:,} rows recorded." in result.stdout
    assert "already backfilled" in cli("backfill", "orders").stdout
    assert column(db, SNAPSHOTS) == EVERY_ID
    assert column(db, "select data from rowcast.inbox where data like '%tok_%'") == []


def test_an_interrupted_backfill_goes_on_where_it_stopped(db, fill):
    with pytest.raises(InterruptedError):
        fill(interrupt)
    recorded = len(column(db, SNAPSHOTS))
    assert 0 < recorded < ROWS
    done = fill()
    assert (done.rows, done.new_rows) == (ROWS, ROWS - recorded)
    assert column(db, SNAPSHOTS) == EVERY_ID


def test_restart_reads_the_table_again(db, fill):
    fill()
    fill(restart=True)
    assert column(db, SNAPSHOTS) == EVERY_ID * 2


def test_a_table_that_was_made_again_does_not_inherit_the_old_position(db, fill):
    fill()
    db.execute("drop table orders; create table orders (id int primary key); insert into orders values (1)")
    db.execute("select rowcast.track('orders', resource => 'order')")
    assert fill().new_rows == 1


def test_two_backfills_at_once_share_the_work(db, fill):
    with ThreadPoolExecutor() as threads:
        for running in [threads.submit(fill) for _ in range(2)]:
            running.result()
    assert column(db, SNAPSHOTS) == EVERY_ID


def test_it_lets_go_of_other_rows_while_it_waits_for_a_locked_one(db, database_url, fill):
    reports = []
    with ThreadPoolExecutor() as threads, psycopg.connect(database_url) as application:
        application.execute("update orders set version = 1 where id = 300")
        running = threads.submit(fill, reports.append)
        wait_for(lambda: any(report.waiting_for and report.rows == 299 for report in reports))
        # Against a batch that kept its locks, this would be a deadlock.
        application.execute("update orders set version = 2 where id in (299, 301)")
        application.commit()
        running.result()
    assert column(db, SNAPSHOTS) == EVERY_ID
    versions = (
        "select data::jsonb -> 'version' from rowcast.inbox where resource_id = '300' order by position"
    )
    assert column(db, versions) == [1, 1]


def test_under_steady_writes_each_rows_last_event_is_its_state(db, database_url, fill, drain, monkeypatch):
    monkeypatch.setattr(backfilling, "LARGEST_BATCH", 50)
    stop, reached = threading.Event(), [0]

    def write_just_ahead():
        choose = random.Random(1)
        with psycopg.connect(database_url) as application:
            for _ in range(3000):
                if stop.is_set():
                    break
                for row in choose.sample(range(reached[0], reached[0] + 60), 3):
                    application.execute("update orders set version = version + 1 where id = %s", [row])
                application.execute("delete from orders where id = %s", [row + choose.randrange(600)])
                application.commit()

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(write_just_ahead)
        wait_for(lambda: column(db, "select id from orders where version > 0"))
        try:
            fill(lambda progress: reached.insert(0, progress.rows))
        finally:
            stop.set()
        writing.result()
    drain()
    replayed = """select resource_id::int, (data ->> 'version')::int
                  from (select distinct on (resource_id) * from rowcast.events
                        order by resource_id, id desc) last
                  where type <> 'order.deleted' order by 1"""
    assert (
        db.execute(replayed).fetchall() == db.execute("select id, version from orders order by 1").fetchall()
    )


def test_it_waits_while_live_workers_are_behind(db, fill, monkeypatch):
    monkeypatch.setattr(backfilling, "LONGEST_QUEUE", 0)
    db.execute("insert into rowcast.procrastinate_workers default values")
    waited_at = []

    def catch_up(progress):
        if progress.waiting_for == "the workers to catch up":
            waited_at.append(progress.rows)
            db.execute("delete from rowcast.inbox")

    assert fill(catch_up).rows == ROWS
    assert waited_at[0] <= LARGEST_BATCH
    assert waited_at[-1] == ROWS


def test_an_untracked_table_is_refused(db, fill):
    db.execute("create table notes (id int primary key)")
    with pytest.raises(InvalidInput, match="notes is not tracked"):
        fill(table="notes")
