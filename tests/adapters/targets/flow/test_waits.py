from datetime import datetime

import psycopg
import pytest

from tests.adapters.targets.flow.making import end_waits, make_flow, note, notes, runs, statuses
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")
PAID = {"topics": ["order.updated"], "filter": 'data.status == "paid"'}
LATE = note("{{resourceId}} is late")


def unless(cancel_on, seconds=3600):
    return {"type": "wait", "seconds": seconds, "cancelOn": cancel_on}


def wait_until_waiting(db, count):
    asleep = (
        "select count(*) from rowcast.pending_deliveries where next_attempt_at > now() + interval '1 min'"
    )
    wait_for(lambda: db.execute(asleep).fetchone().count == count)


def test_a_wait_lasts_its_time_and_spends_no_attempt(api, db, worker):
    flow = make_flow(api, note(), unless(PAID, seconds=0.4), LATE)
    db.execute("insert into orders (id) values (1)")
    (run,) = wait_for(lambda: [run for run in runs(api, flow) if run["status"] == "delivered"])
    before, after, _ = (datetime.fromisoformat(action["finishedAt"]) for action in run["actions"])
    assert (after - before).total_seconds() >= 0.399
    assert (run["attempt"], notes(db)) == (1, ["noted", "1 is late"])


def test_only_such_an_event_of_the_same_resource_and_store_ends_a_wait(api, db, worker):
    flow = make_flow(api, unless(PAID), LATE)
    db.execute("insert into orders (id) values (1), (2), (3)")
    wait_until_waiting(db, 3)
    db.execute("update orders set status = 'packed' where id = 2")
    with db.transaction():
        db.execute("select rowcast.set_store('other')")
        db.execute("update orders set status = 'paid' where id = 3")
    db.execute("update orders set status = 'paid' where id = 1")

    wait_for(lambda: runs(api, flow)[0]["status"] == "delivered")
    cancelled, *others = runs(api, flow)
    paid = api.get("/api/events", params={"type": "order.updated", "resourceId": "1"}).json()["events"][0]
    assert (statuses(cancelled), cancelled["actions"][0]["cancelledBy"]) == (
        ["cancelled", "skipped"],
        paid["id"],
    )
    assert [statuses(run) for run in others] == [["waiting", "pending"]] * 2
    end_waits(db)
    wait_for(lambda: sorted(notes(db)) == ["2 is late", "3 is late"])


def test_cancellations_that_race_with_the_start_of_their_waits_all_end_them(api, db, worker):
    make_flow(api, unless(PAID), LATE)
    for id in range(110):
        db.execute("insert into orders (id) values (%s)", (id,))
        db.execute("update orders set status = 'paid' where id = %s", (id - id % 10,))
        wait_for(lambda: id % 5 or not db.execute("select from rowcast.inbox").rowcount)  # noqa: B023
    db.execute("update orders set status = 'paid'")
    ended = "select count(*) from rowcast.deliveries where status = 'delivered'"
    wait_for(lambda: db.execute(ended).fetchone().count == 110)
    assert notes(db) == []


def test_an_event_between_the_trigger_and_the_wait_cancels_it_but_an_earlier_one_does_not(api, db, drain):
    db.execute("insert into orders (id) values (1), (2)")
    trigger = {"type": "event", "topics": ["order.reminded"]}
    flow = make_flow(api, note(), unless(PAID), LATE, trigger=trigger)
    db.execute("update orders set status = 'paid' where id = 1")
    db.execute("select rowcast.emit('order.reminded', '{}', resource_id => id::text) from orders order by id")
    # More than a page of events that fit the topics but not the filter.
    for total in range(210):
        db.execute("update orders set total = %s where id = 2", (total,))
    db.execute("update orders set status = 'paid' where id = 2")
    drain()
    assert [statuses(run) for run in runs(api, flow)] == [
        ["done", "waiting", "pending"],
        ["done", "cancelled", "skipped"],
    ]


def test_a_run_does_not_pass_a_cancelling_event_that_is_committed_but_not_matched(
    api, db, worker, database_url
):
    db.execute("""select rowcast.alias('order.paid', 'order.updated', 'data.status == "paid"')""")
    flow = make_flow(api, unless({"topics": ["order.paid"]}), LATE)
    db.execute("insert into orders (id) values (1), (2)")
    wait_until_waiting(db, 2)
    with psycopg.connect(database_url) as stalling:
        stalling.execute("lock table rowcast.match_lock")
        db.execute("update orders set status = 'paid' where id = 1")
        # A wait's end is kept in whole milliseconds.
        wait_for(
            lambda: (
                db.execute("select from rowcast.inbox where occurred_at < now() - interval '2 ms'").rowcount
            )
        )
        end_waits(db)
        held = "select from rowcast.pending_deliveries where progress -> 'wait' ? 'last_position'"
        db.execute("select rowcast.wake_subscribers(%s)", ([flow["id"]],))
        wait_for(lambda: db.execute(held).rowcount == 2)
        assert notes(db) == []
    wait_for(lambda: {run["status"] for run in runs(api, flow)} == {"delivered"})
    assert notes(db) == ["2 is late"]


def test_an_event_after_the_time_was_up_is_too_late_even_if_no_worker_ran(api, db, drain):
    make_flow(api, unless(PAID), LATE)
    db.execute("insert into orders (id) values (1)")
    drain()
    end_waits(db)
    db.execute("update orders set status = 'paid'")
    drain()
    assert notes(db) == ["1 is late"]


def test_a_bus_run_with_no_key_is_cancelled_from_its_own_topic(api, db, drain):
    trigger = {"type": "event_bus", "topic": "infra", "eventType": "alert.raised"}
    flow = make_flow(api, unless({"topics": ["alert.cleared"]}), LATE, trigger=trigger)
    for topic, type, status in (
        ("infra", "alert.raised", "waiting"),
        ("other", "alert.cleared", "waiting"),
        ("infra", "alert.cleared", "cancelled"),
    ):
        db.execute("select rowcast.publish(%s, %s)", (topic, type))
        drain()
        assert statuses(runs(api, flow)[0])[0] == status


def test_a_locked_run_holds_up_neither_the_matcher_nor_other_cancellations(api, db, worker, database_url):
    flow = make_flow(api, unless(PAID), LATE)
    db.execute("insert into orders (id) values (1), (2)")
    wait_until_waiting(db, 2)
    with psycopg.connect(database_url) as locking:
        locking.execute("select from rowcast.pending_deliveries order by id limit 1 for update")
        db.execute("update orders set status = 'paid'")
        wait_for(lambda: runs(api, flow)[1]["status"] == "delivered")
        db.execute("insert into orders (id) values (3)")
        wait_until_waiting(db, 2)
    end_waits(db)
    wait_for(lambda: {run["status"] for run in runs(api, flow)} == {"delivered"})
    assert notes(db) == ["3 is late"]
