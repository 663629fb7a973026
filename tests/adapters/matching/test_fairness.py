"""One store's load delays that store alone. Delay is counted in events that are logged first, not timed."""

import asyncio

import psycopg
import pytest
from msgspec.structs import replace

from rowcast.adapters.matching.inbox_index import InboxIndex
from rowcast.adapters.matching.match_job import open_matcher_session
from rowcast.core.routing import backlog, fair_batch
from tests.adapters.shop import add_sales, deliveries, subscribe_store, track_sales
from tests.support.waiting import wait_for

URL = "http://127.0.0.1/never-sent"
BATCH = 100


@pytest.fixture(autouse=True)
def sales(db, monkeypatch):
    monkeypatch.setattr(backlog, "EVENTS_IN_A_BATCH", BATCH)
    track_sales(db)


@pytest.fixture
def settings(settings):
    return replace(settings, hold=True)


def log(db):
    query = "select store_id, type, resource_id from rowcast.events where resource = 'sale' order by id"
    return [tuple(row) for row in db.execute(query)]


def place_of(db, store_id):
    return [event[0] for event in log(db)].index(store_id)


def test_a_burst_does_not_hold_up_a_quiet_store_and_keeps_its_own_order(db, drain):
    add_sales(db, "busy", 1, 2000)
    add_sales(db, "quiet", 2001)
    drain()
    assert place_of(db, "quiet") <= BATCH
    assert [int(id) for store, _, id in log(db) if store == "busy"] == list(range(1, 2001))


def test_a_fan_out_gets_only_its_share_of_a_batch(db, drain, monkeypatch):
    monkeypatch.setattr(fair_batch, "STORE_DELIVERIES", 100)
    for _ in range(20):
        subscribe_store(db, "busy", URL)
    add_sales(db, "busy", 1, 50)
    add_sales(db, "quiet", 51)
    drain()
    assert place_of(db, "quiet") <= 6
    assert len(deliveries(db)) == 20 * 50


def test_filters_at_the_length_limit_over_long_arrays_are_matched(db, drain):
    for number in range(20):
        clauses = [f"{-1 - other} in data.a" for other in range(50)]
        subscribe_store(db, "costly", URL, filter=" or ".join([*clauses, f"{number} in data.a"]))
    long_array = "to_jsonb(array_fill(7, '{10000}'))"
    db.execute(f"insert into sales select n, 'costly', {long_array} from generate_series(1, 5) n")
    drain()
    assert len(deliveries(db)) == 5


def test_a_row_that_moves_to_a_quiet_store_waits_for_its_earlier_events(db, drain):
    add_sales(db, "busy", 1, 500)
    db.execute("update sales set shop = 'quiet' where id = 400")
    add_sales(db, "other", 501)
    drain()
    assert place_of(db, "quiet") > log(db).index(("busy", "sale.deleted", "400"))
    assert place_of(db, "other") <= BATCH


def test_a_key_that_is_used_again_waits_for_the_update_that_freed_it(db, drain):
    add_sales(db, "busy", 1, 500)
    db.execute("update sales set id = 5000 where id = 1")
    add_sales(db, "quiet", 1)
    drain()
    assert place_of(db, "quiet") > log(db).index(("busy", "sale.updated", "5000"))


def test_a_truncation_keeps_its_place_among_all_stores_events(db, drain):
    add_sales(db, "busy", 1, 500)
    db.execute("truncate sales")
    add_sales(db, "quiet", 1)
    drain()
    types = [type_ for _, type_, _ in log(db)]
    assert types[:500] == ["sale.created"] * 500
    assert set(types[500:-1]) == {"sale.truncated"}
    assert log(db)[-1] == ("quiet", "sale.created", "1")


def test_a_row_that_commits_long_after_later_ones_is_found(db, database_url, make_worker):
    make_worker()
    with psycopg.connect(database_url) as slow_writer:
        add_sales(slow_writer, "slow", 1)
        # The matcher checks for open writers every quarter of a second while it has work.
        for sale in range(2, 40):
            add_sales(db, "quick", sale)
            wait_for(lambda count=sale - 1: len(log(db)) == count)
    wait_for(lambda: len(log(db)) == 39)


def test_a_poll_does_not_walk_the_rows_that_an_old_snapshot_keeps(db, database_url, settings):
    pages = """select pg_stat_get_xact_blocks_fetched('rowcast.inbox'::regclass)
                      + pg_stat_get_xact_blocks_fetched('rowcast.inbox_pkey'::regclass)"""

    async def pages_of_polls():
        index, counts = InboxIndex(), []
        async with await open_matcher_session(settings) as connection, connection.transaction():
            for _ in range(4):
                (before,) = await (await connection.execute(pages)).fetchone()
                await index.refresh(connection)
                counts.append((await (await connection.execute(pages)).fetchone())[0] - before)
        return counts

    with psycopg.connect(database_url) as report:
        report.execute("set transaction isolation level repeatable read; select from sales")
        db.execute(
            """insert into rowcast.inbox (store_id, type, resource, actor, data)
               select 'default', 'a.b', 'a', 'me', '{}' from generate_series(1, 30000)"""
        )
        db.execute("delete from rowcast.inbox")
        first, *_, last = asyncio.run(pages_of_polls())
    assert first > 100
    assert last < 10
