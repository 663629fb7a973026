"""What is kept and shown when a handler goes wrong."""

import psycopg
import pytest

from rowcast.api import CancelOn, Harness, Publish, Tag, Wait, WakeAgent

pytestmark = pytest.mark.usefixtures("orders")


def details(db):
    rows = db.execute("select error_detail from rowcast.finished_deliveries where status = 'failed'")
    return sorted(row.error_detail for row in rows)


def test_a_refused_action_is_named_without_the_row_value_in_it(app, db, settings):
    value = "Ada Lovelace"
    returned = {
        "cancelOn.filter": Wait(1, CancelOn(["a.b"], value)),
        "cancelOn.topics": Wait(1, CancelOn([value])),
        "eventType": Publish("t", value),
        "topic": Publish(value, "a.b"),
        "type": {"type": value},
    }
    for field, action in returned.items():
        app.on("order.created", name=field)(lambda event, action=action: [Tag("one"), action])
    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    harness.drain(check=False)
    assert [detail.partition(":")[0] for detail in details(db)] == [f"actions[1].{f}" for f in returned]
    assert "Ada" not in str(details(db))


def test_a_database_error_or_a_rollback_is_laid_at_the_handlers_door(app, db, settings):
    @app.on("order.created", retries=1)
    def divide(event, connection):
        connection.execute("select 1 / 0")

    @app.on("order.created", retries=1)
    def roll_back(event, connection):
        raise psycopg.Rollback

    @app.on("order.created", retries=1)
    async def roll_back_async(event, connection):
        raise psycopg.Rollback

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    harness.drain(check=False)
    division, *rollbacks = details(db)
    assert division.startswith("DivisionByZero in divide, test_mistakes.py line ")
    assert rollbacks == ["It rolled back the transaction that it was given."] * 2


def test_a_forgotten_function_leaves_no_bearer(app, db, settings, cli):
    @app.on("order.created")
    def remind(event):
        return [Wait(3600), WakeAgent("https://agent.example.com/", bearer="s3cret")]

    def saved():
        tables = ("pending_deliveries", "finished_deliveries")
        return str([db.execute(f"select progress from rowcast.{table}").fetchall() for table in tables])

    harness = Harness(settings, app)
    db.execute("insert into orders values (1, 0)")
    harness.drain()
    assert "s3cret" in saved()
    cli("handlers", "forget", "app.remind")
    assert "s3cret" not in saved()
