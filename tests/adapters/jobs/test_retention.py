import asyncio

import pytest
from msgspec.structs import replace

from rowcast.adapters.jobs.retention import STEP, run_retention
from rowcast.adapters.postgres.database import open_database
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.events.ids import lowest_id_at
from tests.api.operations.operator.aged_log import (
    add_events,
    add_finished,
    add_pending,
    add_subscription,
    column,
    days_ago,
)
from tests.api.operations.operator.plans import pages_read


@pytest.fixture
def retain(settings):
    async def run(changed):
        async with open_database(changed) as database:
            await run_retention(database, changed)

    return lambda **changes: asyncio.run(run(replace(settings, **changes)))


def events(db):
    return column(db, "select id from rowcast.event_log order by id")


def deliveries(db):
    return column(db, "select id from rowcast.deliveries order by id")


def expired_through(db):
    return dict(db.execute("select id, expired_through from rowcast.stores").fetchall())


def test_old_events_go_over_several_steps_and_each_store_notes_its_last(db, retain):
    add_events(db, 93, STEP + 10)
    updated = add_events(db, 92, STEP + 10, type="order.updated")
    foreign = add_events(db, 91, store="acme")
    recent = add_events(db, 89, store="quiet")
    retain()
    assert events(db) == recent
    assert expired_through(db) == {"default": updated[-1], "acme": foreign[0], "quiet": None}


def test_events_can_be_kept_forever_while_their_deliveries_expire(db, retain):
    old = add_events(db, 5000)
    add_finished(db, add_subscription(db), old, 5000)
    retain(event_retention_days=None)
    assert (events(db), deliveries(db)) == (old, [])


def test_an_event_takes_its_deliveries_with_it(db, retain):
    add_finished(db, add_subscription(db), add_events(db, 8), 1)
    retain(event_retention_days=7)
    assert (events(db), deliveries(db)) == ([], [])


def test_deliveries_expire_from_when_they_finished_and_the_gap_is_noted(db, retain):
    subscription = add_subscription(db)
    finished_lately = add_finished(db, subscription, add_events(db, 50, STEP + 1), 50, finished_days=2)
    expiring = add_events(db, 40, STEP + 1)
    add_finished(db, subscription, expiring, 40)
    pending = add_pending(db, subscription, add_events(db, 35))
    retain()
    assert deliveries(db) == finished_lately + pending
    assert db.execute("table rowcast.expired_deliveries").fetchall() == [(subscription, expiring[-1])]


def test_a_pending_delivery_holds_its_own_stores_log_from_its_event_on(db, retain):
    first, held, later = add_events(db, 110, 3)
    add_events(db, 100, store="acme")
    add_pending(db, add_subscription(db), [held])
    retain()
    assert events(db) == [held, later]
    assert expired_through(db)["default"] == first
    assert column(db, "select status from rowcast.deliveries") == ["pending"]


def test_after_thirty_more_days_a_pending_delivery_stays_as_a_missing_dead_letter(db, retain):
    add_pending(db, add_subscription(db), add_events(db, 121))
    retain()
    assert events(db) == []
    assert db.execute("select status, error from rowcast.deliveries").fetchall() == [("failed", "missing")]


def test_a_projection_holds_what_it_has_yet_to_read_and_stops_when_that_goes(db, retain):
    add_events(db, 112, type="invoice.created")
    read, unread = add_events(db, 110, 2)
    db.execute(
        """insert into rowcast.projections (name, store_id, topics, checkpoint) values
           ('totals', null, '{order.*}', %s), ('other_store', 'acme', '{*}', '0'),
           ('other_topic', null, '{*.deleted}', '0')""",
        [read],
    )
    stopped = "select name from rowcast.projections where stopped_reason like '%--partial%'"
    retain()
    assert (events(db), column(db, stopped)) == ([unread], [])
    retain(event_retention_days=79)
    assert (events(db), column(db, stopped)) == ([], ["totals"])


def test_old_activity_goes(db, retain):
    for days in (91, 31, 1):
        db.execute("insert into rowcast.event_activity values ('default', %s, %s)", [days_ago(days), days])
        db.execute(
            "insert into rowcast.delivery_activity values ('s', 'default', %s, %s, 0, 0, 0, 0)",
            [days_ago(days), days],
        )
    retain()
    assert column(db, "select event_count from rowcast.event_activity order by 1") == [1, 31]
    assert column(db, "select delivered_count from rowcast.delivery_activity") == [1]


def test_a_deleted_subscription_goes_once_it_has_no_deliveries(db, retain):
    live, with_recent, with_expired = (add_subscription(db) for _ in range(3))
    add_finished(db, with_recent, add_events(db, 2), 2)
    add_finished(db, with_expired, add_events(db, 40), 40)
    db.execute("update rowcast.subscribers set deleted_at = %s where id <> %s", [days_ago(1), live])
    retain()
    assert set(column(db, "select id from rowcast.subscribers")) == {live, with_recent}


@pytest.mark.parametrize("days", [90, 900], ids=["with old events", "with nothing due"])
def test_a_step_reads_a_few_pages_however_long_the_log(db, days):
    subscription = add_subscription(db)
    add_events(db, 200, 10000, store="acme")
    old = add_events(db, 100, 20000)
    add_finished(db, subscription, old, 100)
    add_pending(db, subscription, add_events(db, 1, 10000))
    db.execute("analyze")
    parameters = {
        "store_id": "default",
        "after": "0",
        "before": lowest_id_at(days_ago(days)),
        "held_from": lowest_id_at(days_ago(days + 30)),
        "finished_before": days_ago(days),
        "events_before": days_ago(days),
        "deliveries_before": days_ago(days),
        "ids": old[:3],
        "last_id": old[2],
        "names": ["totals"],
        "step": 3,
    }
    for name, query in load_queries("retention").items():
        if name != "fail_deliveries":
            assert pages_read(db, query, parameters) < 80, name


def test_a_replay_goes_a_week_after_it_is_done(db, retain):
    add_subscription(db)
    db.execute(
        """insert into rowcast.replays (
               subscriber_id, after_id, before_id, only_missing, log_through, inbox_through, requested_at,
               finished_at)
           select id, name, 'Z', false, '0', 0, now() - interval '30 days', now() - age::interval
           from (select id from rowcast.subscribers) s,
                (values ('old', '8 days'), ('recent', '6 days'), ('unfinished', null)) replays (name, age)"""
    )
    retain()
    assert column(db, "select after_id from rowcast.replays order by 1") == ["recent", "unfinished"]
