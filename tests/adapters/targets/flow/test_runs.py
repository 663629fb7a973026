"""Retries, edits, chains and run events."""

import asyncio
import signal
import threading

import msgspec
import pytest

from rowcast.adapters.delivering.services import Services
from rowcast.adapters.http import open_sender
from rowcast.adapters.postgres.database import open_database
from rowcast.adapters.targets.flow.runner import ActionRunner
from rowcast.core.delivery.attempts import DueDelivery
from rowcast.core.events.event import LoggedEvent
from rowcast.core.flows.subscribers import FlowSubscriber
from tests.adapters.targets.flow.making import (
    edit,
    end_waits,
    make_flow,
    note,
    notes,
    runs,
    statuses,
    webhook,
)
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")
RUN_EVENTS = ["flow.run_started", "flow.run_paused", "flow.run_completed", "flow.run_failed"]
HOUR = {"type": "wait", "seconds": 3600}
MAIL = {"type": "email", "to": "{{data.email}}", "subject": "s", "text": "t"}
PUBLISH = {"type": "publish", "topic": "loop", "eventType": "ball.thrown"}
ON_BUS = {"type": "event_bus", "topic": "loop"}


def paths(receiver):
    return [request.path.removeprefix("/hook") for request in receiver.requests]


def test_a_retry_repeats_only_the_action_that_failed(api, db, drain, make_receiver, mail_server):
    answers = iter([200, 503, 200])
    receiver = make_receiver(lambda request: next(answers))
    flow = make_flow(api, MAIL, note(), webhook(receiver, "/a"), webhook(receiver, "/b"), note("last"))
    db.execute("insert into orders (id) values (1)")
    drain()
    (run,) = runs(api, flow)
    assert (run["status"], [each["error"] for each in run["attempts"]]) == ("delivered", ["http_503", None])
    assert (paths(receiver), notes(db), len(mail_server.messages)) == (
        ["/a", "/b", "/b"],
        ["noted", "last"],
        1,
    )
    ids = [request.headers["webhook-id"] for request in receiver.requests]
    assert ids[0] != ids[1] == ids[2]


def test_a_dead_letter_takes_up_the_mended_flow_without_repeating_anything(api, db, drain, make_receiver):
    receiver = make_receiver(lambda request: 404 if "typo" in request.path else 200)
    flow = make_flow(api, note("once"), webhook(receiver, "/typo", bearer="s3cret"), note("old"))
    db.execute("insert into orders (id) values (1)")
    drain()
    (run,) = runs(api, flow)
    assert (run["status"], run["errorDetail"]) == ("failed", "actions[1] (webhook): http_404")
    assert (statuses(run), run["actions"][1]["error"]) == (["done", "failed", "pending"], "http_404")
    assert "s3cret" not in str(run)
    assert [each["id"] for each in api.get("/api/deliveries?status=dead").json()["deliveries"]] == [run["id"]]

    edit(api, flow, actions=[note("added"), note("once"), webhook(receiver, "/right"), note("new")])
    assert api.post("/api/deliveries/retry", json={"flowId": flow["id"]}).json() == {"retried": 1}
    drain()
    assert statuses(runs(api, flow)[0]) == ["done"] * 4
    assert (notes(db), paths(receiver)) == (["once", "added", "new"], ["/typo", "/typo", "/right"])
    assert receiver.requests[-1].headers["authorization"] == "Bearer s3cret"
    assert "s3cret" not in db.execute("select progress::text from rowcast.finished_deliveries").fetchone()[0]


def test_a_waiting_run_keeps_its_actions_but_gets_a_replaced_bearer(api, db, drain, receiver):
    flow = make_flow(
        api, HOUR, note("old"), webhook(receiver, "/a", bearer="a1"), webhook(receiver, "/b", bearer="b1")
    )
    db.execute("insert into orders (id) values (1)")
    drain()
    edit(api, flow, actions=[note("new"), webhook(receiver, "/b", bearer="b2")])
    api.post(f"/api/deliveries/{runs(api, flow)[0]['id']}/retry").raise_for_status()
    drain()
    assert statuses(runs(api, flow)[0]) == ["waiting", "pending", "pending", "pending"]
    end_waits(db)
    drain()
    assert (notes(db), paths(receiver)) == (["old"], ["/a", "/b"])
    assert [request.headers["authorization"] for request in receiver.requests] == ["Bearer a1", "Bearer b2"]


def test_deleting_a_flow_ends_its_runs_and_forgets_their_bearers(api, db, drain, receiver):
    flow = make_flow(api, HOUR, webhook(receiver, bearer="s3cret"))
    db.execute("insert into orders (id) values (1)")
    drain()
    assert api.delete(f"/api/flows/{flow['id']}").status_code == 204
    drain()
    ((error, saved),) = db.execute("select error, progress::text from rowcast.finished_deliveries").fetchall()
    assert (error, "s3cret" in saved, receiver.requests) == ("missing", False, [])


def test_workers_killed_between_actions_and_in_a_wait_repeat_no_finished_action(
    api, db, cli, drain, make_receiver, mail_server
):
    killed = threading.Event()
    receiver = make_receiver(lambda request: 200 if request.path.endswith("a") or killed.wait(30) else 500)
    flow = make_flow(
        api,
        MAIL,
        note("before"),
        PUBLISH,
        webhook(receiver, "/a"),
        webhook(receiver, "/b"),
        HOUR,
        note("after"),
    )
    db.execute("insert into orders (id) values (1)")

    def kill_worker_once(condition):
        worker = cli.start("worker")
        wait_for(condition, 60)
        assert worker.stop(signal.SIGKILL) == -signal.SIGKILL
        db.execute("delete from rowcast.dispatchers")

    kill_worker_once(lambda: len(receiver.requests) == 2)
    killed.set()
    assert statuses(runs(api, flow)[0]) == ["done"] * 4 + ["pending"] * 3
    kill_worker_once(lambda: "waiting" in statuses(runs(api, flow)[0]))
    end_waits(db)
    drain()

    (run,) = runs(api, flow)
    assert (run["status"], statuses(run)) == ("delivered", ["done"] * 7)
    assert (notes(db), paths(receiver), len(mail_server.messages)) == (
        ["before", "after"],
        ["/a", "/b", "/b"],
        1,
    )
    assert receiver.requests[1].headers["webhook-id"] == receiver.requests[2].headers["webhook-id"]
    assert db.execute("select count(*) from rowcast.events where bus_topic = 'loop'").fetchone().count == 1


def test_a_doubled_job_repeats_no_action(api, db, drain, settings, receiver):
    flow = make_flow(api, HOUR, note(), webhook(receiver), PUBLISH)
    db.execute("insert into orders (id) values (1)")
    drain()
    end_waits(db)
    row = db.execute(
        """select p.id, p.progress::text, rowcast.event_json(e) as event,
                  rowcast.subscriber_json(s.id) as flow
           from rowcast.pending_deliveries p, rowcast.event_log e, rowcast.subscribers s
           where e.id = p.event_id and s.id = p.subscriber_id"""
    ).fetchone()
    due = DueDelivery(
        row.id, "order.created", 0, row.progress, msgspec.json.decode(row.event, type=LoggedEvent)
    )

    async def attempt_four_times():
        async with open_database(settings) as database, open_sender(settings) as sender:
            subscriber = msgspec.json.decode(row.flow, type=FlowSubscriber)
            runner = ActionRunner(subscriber, Services(settings, database, sender))
            return await asyncio.gather(*(runner.attempt(due) for _ in range(4)))

    assert [outcome.wait_seconds for outcome in asyncio.run(attempt_four_times())].count(None) == 1
    drain()
    assert (runs(api, flow)[0]["status"], notes(db), len(receiver.requests)) == ("delivered", ["noted"], 1)
    assert db.execute("select count(*) from rowcast.events where bus_topic = 'loop'").fetchone().count == 1


def test_a_chain_of_flows_stops_after_ten_runs(api, db, drain):
    flow = make_flow(api, PUBLISH, trigger=ON_BUS)
    db.execute("select rowcast.publish('loop', 'ball.thrown')")
    drain()
    chain = runs(api, flow)
    assert [(run["status"], run["error"]) for run in chain] == [("delivered", None)] * 10 + [
        ("failed", "depth_limit")
    ]
    assert "loop" in chain[-1]["errorDetail"]
    assert api.get(f"/api/flows/{flow['id']}").json()["lastError"] == "depth_limit"


def test_a_chain_through_run_events_and_dead_letters_ends_too(api, db, worker):
    make_flow(api, MAIL, trigger=ON_BUS)
    make_flow(api, PUBLISH, topics=["delivery.failed"])
    make_flow(api, note(), topics=["flow.run_failed"])
    db.execute("select rowcast.publish('loop', 'ball.thrown')")
    quiet = """select exists (select from rowcast.deliveries where error = 'depth_limit')
               and not exists (select from rowcast.pending_deliveries)
               and not exists (select from rowcast.inbox)"""
    wait_for(lambda: db.execute(quiet).fetchone()[0])
    assert db.execute("select count(*) from rowcast.events where bus_topic = 'loop'").fetchone().count == 11


def test_run_events_are_recorded_only_while_listened_for_and_cause_no_more(api, db, drain, make_receiver):
    receiver = make_receiver(lambda request: 500 if request.json()["subject"] == "order/3" else 200)
    flow = make_flow(api, {"type": "wait", "seconds": 0}, webhook(receiver))
    make_flow(api, note("wildcard"), topics=["flow.*"], enabled=False)
    recorded = (
        "select type, actor, resource_id, data from rowcast.events where type like 'flow.run%' order by id"
    )
    db.execute("insert into orders (id) values (1)")
    drain()
    assert db.execute(recorded).fetchall() == []

    listener = make_flow(api, note("{{type}}"), topics=RUN_EVENTS)
    for id in (2, 3):
        db.execute("insert into orders (id) values (%s)", (id,))
        drain()
    events = db.execute(recorded).fetchall()
    assert [event.type for event in events] == [*RUN_EVENTS[:3], *RUN_EVENTS[:2], "flow.run_failed"]
    assert {(event.actor, event.resource_id) for event in events} == {(f"flow:{flow['id']}", flow["id"])}
    failed = runs(api, flow)[-1]
    assert events[-1].data == {
        "runId": failed["id"],
        "flowId": flow["id"],
        "flowName": "test",
        "eventId": failed["eventId"],
        "eventType": "order.created",
        "action": 1,
        "error": "http_500",
    }
    assert len(runs(api, listener)) == 6


def test_a_bus_trigger_takes_only_its_topic_type_and_filter(api, db, drain):
    trigger = {
        "type": "event_bus",
        "topic": "infra",
        "eventType": "disk.full",
        "filter": {"pct": {"gte": 90}},
    }
    make_flow(api, note("bus {{data.pct}}"), trigger=trigger)
    make_flow(api, note("plain {{data.pct}}"), topics=["disk.*"])
    for topic, verb, pct in (
        ("infra", "full", 95),
        ("infra", "full", 5),
        ("b", "full", 96),
        ("infra", "ok", 97),
    ):
        db.execute("select rowcast.publish(%s, %s, %s)", (topic, f"disk.{verb}", f'{{"pct": {pct}}}'))
    db.execute("""select rowcast.emit('disk.full', '{"pct": 98}')""")
    drain()
    assert sorted(notes(db)) == ["bus 95", "plain 98"]


def test_a_request_is_told_how_many_runs_it_queued(api, worker, receiver):
    for filter in (None, "data.n > 1", "data.n > 2"):
        make_flow(api, HOUR, trigger={"type": "event", "topics": ["page.*"], "filter": filter})
    subscription = {"name": "not a run", "topics": ["*"], "target": {"url": receiver.url}}
    api.post("/api/subscriptions", json=subscription).raise_for_status()
    for type, count in (("page.seen", "2"), ("door.opened", "0")):
        response = api.post("/api/events", json={"type": type, "data": {"n": 2}})
        assert (response.status_code, response.headers["X-Rowcast-Deliveries-Due"]) == (201, count)


def test_a_paused_flows_run_stops_before_its_next_action(api, db, worker, make_receiver, mail_server):
    paused = threading.Event()
    receiver = make_receiver(lambda request: paused.wait(30) and 200)
    flow = make_flow(api, webhook(receiver), MAIL)
    db.execute("insert into orders (id) values (1)")
    receiver.wait_for(1)
    edit(api, flow, enabled=False)
    paused.set()
    wait_for(lambda: db.execute("select from rowcast.pending_deliveries where claimed_by is null").rowcount)
    assert (statuses(runs(api, flow)[0]), mail_server.messages) == (["done", "pending"], [])

    edit(api, flow, enabled=True)
    wait_for(lambda: runs(api, flow)[0]["status"] == "delivered")
    assert (len(receiver.requests), len(mail_server.messages), runs(api, flow)[0]["attempt"]) == (1, 1, 1)


def test_a_flow_that_is_paused_before_the_matcher_comes_still_gets_its_runs(api, db, drain):
    flow = make_flow(api, note())
    db.execute("insert into orders (id) values (1)")
    edit(api, flow, enabled=False)
    db.execute("insert into orders (id) values (2)")
    drain()
    assert (len(runs(api, flow)), notes(db)) == (1, [])
    edit(api, flow, enabled=True)
    drain()
    assert notes(db) == ["noted"]
