from dataclasses import dataclass
from decimal import Decimal

import psycopg
import pytest
from psycopg.rows import dict_row

from rowcast.api import Conflict, Harness, InvalidInput, emit, publish, set_actor, set_store

EXACT = Decimal("0.1000000000000000000000000001")


@dataclass
class Price:
    amount: Decimal


@pytest.fixture
def harness(settings):
    return Harness(settings)


def test_helpers_join_the_callers_transaction(database_url, harness):
    with psycopg.connect(database_url, row_factory=dict_row, cursor_factory=psycopg.RawCursor) as connection:
        emit(connection, "price.dropped")
        publish(connection, "prices", "price.dropped")
        connection.rollback()
        set_actor(connection, "user:42", "Buyer")
        set_store(connection, "acme")
        emit(connection, "price.set", Price(EXACT), resource_id=7)
        connection.commit()
        emit(connection, "price.checked")

    first, second = harness.events()
    assert (first.actor, first.store_id, first.resource_id) == ("user:42", "acme", "7")
    assert first.data == {"amount": EXACT}
    assert (second.actor[:3], second.store_id, second.data) == ("db:", "default", {})


@pytest.mark.anyio
async def test_helpers_are_awaited_on_an_async_connection(database_url, harness):
    async with await psycopg.AsyncConnection.connect(database_url) as connection:
        await set_actor(connection, "user:42")
        await set_store(connection, "acme")
        await emit(connection, "price.set")
        for _ in range(2):
            await publish(connection, "prices", "price.changed", {"to": EXACT}, deduplication_key="once")

    published = harness.one("price.changed")
    assert (published.bus_topic, published.data) == ("prices", {"to": EXACT})
    assert [(event.actor, event.store_id) for event in harness.events()] == [("user:42", "acme")] * 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda db: set_actor(db, "user:1"), "none is open"),
        (lambda db: set_store(db, "acme"), "none is open"),
        (lambda db: emit(db, "PriceSet"), "not an event type"),
        (lambda db: emit(db, "price.set", [1]), "must be a dict"),
        (lambda db: emit(db, "price.set", {"a": object()}), "can't be written as JSON"),
    ],
)
def test_a_call_that_could_not_work_is_refused(db, call, message):
    with pytest.raises(InvalidInput, match=message):
        call(db)


def test_the_harness_installs_selects_and_explains(make_database):
    url = make_database()
    harness = Harness(url)
    with psycopg.connect(url, autocommit=True) as db:
        emit(db, "price.set", {"to": 1})
        assert [event.data for event in harness.drain()] == [{"to": 1}]
        emit(db, "price.set", {"to": 2})
        assert [event.data for event in harness.drain()] == [{"to": 2}]
        assert harness.one("price.*", filter="data.to > 1").data == {"to": 2}
        assert harness.events("order.*") == []
        with pytest.raises(AssertionError, match=r"found 2\. The events were: price\.set, price\.set"):
            harness.one("price.set")
        emit(db, "price.set", {"to": 3})
    assert Harness(url).events() == []


def test_the_harness_adopts_a_clone_unless_it_has_targets(make_database, template):
    Harness(make_database(template))
    copy = make_database(template)
    with psycopg.connect(copy) as connection:
        connection.execute("select rowcast.subscribe('crm', '{*}', 'http://127.0.0.1:9/hook')")
    with pytest.raises(Conflict, match="targets may be real"):
        Harness(copy)
