"""Exactly once, with the process killed before, during and after batches."""

import random
import signal

import pytest

from tests.support.waiting import wait_for

# After STEPS events the process kills itself: at once, or DELAY seconds later, wherever it is by then.
PROGRAM = """
import os, signal, threading
from rowcast.api import App
app = App()
steps_left, delay = int(os.environ["STEPS"]), float(os.environ["DELAY"])

def die():
    os.kill(os.getpid(), signal.SIGKILL)

@app.projection("totals", "order.*", batch_size=20)
def totals(events, connection):
    global steps_left
    for event in events:
        before = event.data | event.previous if event.type != "order.created" else None
        after = event.data if event.type != "order.deleted" else None
        for row, sign in ((before, -1), (after, 1)):
            if row:
                connection.execute(
                    "insert into totals as t values (%s, %s, %s) on conflict (status) do update "
                    "set orders = t.orders + excluded.orders, total = t.total + excluded.total",
                    [row["status"], sign, sign * row["total"]])
        if (steps_left := steps_left - 1) == 0:
            threading.Timer(delay, die).start() if delay else die()

@totals.reset
def clear(connection):
    connection.execute("delete from totals")
"""
APP = ("--app", "ledger:app")
NEVER = {"STEPS": "-1", "DELAY": "0"}


@pytest.fixture
def chance():
    return random.Random(6)


def write(db, chance, first_id):
    db.execute("select setseed(%s)", [chance.random()])
    db.execute(
        "insert into orders select %s + n, round(random()::numeric * 1000, 2) from generate_series(1, 300) n",
        [first_id],
    )
    db.execute("update orders set status = 'paid', total = total + 0.01 where random() < 0.3")
    db.execute("delete from orders where random() < 0.05")


def die_at_random(cli, chance, *command):
    env = {"STEPS": str(chance.randint(21, 120)), "DELAY": str(chance.choice([0, chance.uniform(0, 0.03)]))}
    cli(*command, *APP, env=env, status=-signal.SIGKILL)


def checkpoint(db):
    return db.execute("select checkpoint from rowcast.projections").fetchone().checkpoint


def assert_totals_are_true(db):
    expected = db.execute("select status, count(*), sum(total) from orders group by 1 order by 1").fetchall()
    assert len(expected) == 2
    assert db.execute("select * from totals order by 1").fetchall() == expected


def test_totals_equal_an_aggregate_after_kills_and_after_a_killed_rebuild(db, orders, cli, chance):
    db.execute("create table totals (status text primary key, orders bigint, total numeric)")
    (cli.folder / "ledger.py").write_text(PROGRAM)
    checkpoints = []
    for round in range(5):
        write(db, chance, round * 300)
        die_at_random(cli, chance, "worker")
        checkpoints.append(checkpoint(db))
    assert checkpoints == sorted(set(checkpoints))

    workers = [cli.start("worker", *APP, env=NEVER) for _ in range(2)]
    wait_for(lambda: not db.execute("select from rowcast.inbox limit 1").rowcount)
    head = db.execute("select last_id from rowcast.log_head").fetchone().last_id
    assert checkpoints[-1] < head
    wait_for(lambda: checkpoint(db) == head, timeout=60)
    assert_totals_are_true(db)
    for worker in workers:
        worker.stop(signal.SIGKILL)

    db.execute("update totals set total = total + 1")
    die_at_random(cli, chance, "rebuild", "totals")
    die_at_random(cli, chance, "worker")
    assert "0" < checkpoint(db) < head
    cli("drain", *APP, env=NEVER)
    assert_totals_are_true(db)

    db.execute("update totals set total = total + 1")
    cli("rebuild", "totals", *APP, env=NEVER)
    assert_totals_are_true(db)
