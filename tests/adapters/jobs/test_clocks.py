"""Clocks that step, by libfaketime."""

import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.rows import namedtuple_row

from rowcast.adapters.postgres.migrator import migrate
from tests.adapters.shop import add_orders, deliveries, order_ids, subscribe, track_orders
from tests.support.programs import not_installed
from tests.support.waiting import wait_for


@pytest.fixture
def faketime():
    """The environment that fakes a program's wall clock and leaves its monotonic clock alone."""
    libraries = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    if not libraries:
        not_installed("libfaketime", "libfaketime")
    return {
        "LD_PRELOAD": str(libraries[0]),
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }


def test_workers_that_start_at_the_same_past_moment_use_no_id_twice(db, receiver, cli, faketime):
    subscribe(db, receiver.url)
    for first in (1, 51):
        add_orders(db, first, first + 49)
        worker = cli.start("worker", env={**faketime, "FAKETIME": "@2020-01-01 00:00:00"})
        wait_for(lambda last=first + 49: len(deliveries(db, "delivered")) == last)
        worker.stop()
    assert {request.headers["webhook-timestamp"][:7] for request in receiver.requests} == {"1577836"}
    assert (
        len({request.headers["webhook-id"] for request in receiver.requests}) == len(receiver.requests) == 100
    )


@pytest.mark.parametrize("step", ["-1h", "+1h"])
def test_deliveries_and_waits_go_on_when_the_databases_clock_steps(
    make_postgres, settings, make_receiver, make_worker, faketime, monkeypatch, step
):
    with tempfile.NamedTemporaryFile("w") as offset_file:
        offset = Path(offset_file.name)
        offset.chmod(0o644)
        offset.write_text("+0")
        faked, start = (
            {**faketime, "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1"},
            subprocess.Popen,
        )
        server = make_postgres()
        server.stop()
        with monkeypatch.context() as patch:
            patch.setattr(
                subprocess, "Popen", lambda *args, env, **rest: start(*args, env=env | faked, **rest)
            )
            server.start()
        url = server.create_database("shop")
        migrate(url)

        receiver = make_receiver(lambda request: (429, {"retry-after": "3"}, b""))
        with psycopg.connect(url, autocommit=True, row_factory=namedtuple_row) as db:
            track_orders(db)
            subscribe(db, receiver.url)
            add_orders(db, 1)
            worker = make_worker(replace(settings, database_url=url, retry_schedule=(3,) * 9))
            wait_for(lambda: [delivery.attempt for delivery in deliveries(db)] == [1])

            (before,) = db.execute("select now()").fetchone()
            offset.write_text(step)
            assert abs((db.execute("select now()").fetchone()[0] - before).total_seconds()) > 3500
            receiver.respond = lambda request: 200
            add_orders(db, 2)
            wait_for(lambda: len(deliveries(db, "delivered")) == 2)
            worker.stop()
            assert sorted(order_ids(receiver)) == [1, 1, 2]
            logged = db.execute("select resource_id from rowcast.events where resource = 'order' order by id")
            assert logged.fetchall() == [("1",), ("2",)]
