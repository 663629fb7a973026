import json
import resource
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPResponse

import pytest

from rowcast.adapters.jobs.retention import run_retention
from rowcast.api.operations.log import emitting
from rowcast.api.operations.operator.erase import erase
from tests.support.waiting import wait_for

TOPIC = "/api/v1/events/topics/infra.alerts"


def publish(client, topic=TOPIC, **fields):
    return client.post(f"{topic}/publish", json={"type": "disk.full"} | fields)


def waiting(server):
    return len(server.runtime.watcher._waiters.get(("default", "infra.alerts"), ()))


def test_a_published_event_is_read_back_with_every_digit(api, worker):
    payload = '{"id": 9007199254740993, "pct": 95.123456789012345678901}'
    answer = api.post(f"{TOPIC}/publish", content=f'{{"type": "vm.deleted", "payload": {payload}}}')
    assert (answer.status_code, answer.json()["duplicate"]) == (201, False)
    page = api.get(f"{TOPIC}/events")
    (event,) = page.json()["data"]
    assert event["id"] == answer.json()["id"] == page.json()["nextCursor"]
    assert (event["topic"], event["type"], event["actor"]["type"]) == (
        "infra.alerts",
        "vm.deleted",
        "api_token",
    )
    assert f'"before":null,"after":{payload}' in page.text
    assert api.get(f"/api/events/{event['id'].removeprefix('evt_')}").json()["type"] == "vm.deleted"


def test_racing_duplicates_all_get_the_first_id(api, worker):
    with ThreadPoolExecutor(16) as threads:
        answers = list(threads.map(lambda n: publish(api, deduplicationKey="k", payload={"n": n}), range(16)))
    (event,) = api.get(f"{TOPIC}/events").json()["data"]
    assert sorted(answer.status_code for answer in answers) == [200] * 15 + [201]
    for n, answer in enumerate(answers):
        assert answer.json() == {"id": event["id"], "duplicate": n != event["data"]["after"]["n"]}


def test_a_duplicate_of_one_published_in_sql_gets_its_id(api, db, worker):
    db.execute("select rowcast.publish('infra.alerts', 'disk.full', deduplication_key => 'k')")
    answer = publish(api, deduplicationKey="k")
    (event,) = api.get(f"{TOPIC}/events").json()["data"]
    assert (answer.status_code, answer.json()) == (200, {"id": event["id"], "duplicate": True})


def test_with_no_worker_the_answer_has_no_id(api, monkeypatch):
    monkeypatch.setattr(emitting, "RECEIPT_SECONDS", 0)
    for duplicate in False, True:
        answer = publish(api, deduplicationKey="k")
        assert (answer.status_code, answer.json()) == (202, {"accepted": True, "duplicate": duplicate})


def test_the_header_counts_the_runs_that_this_request_queued(api, worker):
    for topic in "infra.alerts", "infra.alerts", "other":
        trigger = {"type": "event_bus", "topic": topic}
        flow = {"name": "f", "trigger": trigger, "actions": [{"type": "wait", "seconds": 60}]}
        assert api.post("/api/flows", json=flow).status_code == 201
    counts = [publish(api, deduplicationKey="k").headers["x-rowcast-deliveries-due"] for _ in range(2)]
    assert counts == ["2", "0"]


def test_bus_events_and_their_aliases_reach_only_those_who_name_the_topic(db, hook, receiver, drain):
    hook(path="/named", busTopic="infra.alerts")
    hook(path="/other", busTopic="other")
    hook("disk.*", "*.full", path="/plain")
    db.execute("select rowcast.alias('disk.alarm', 'disk.full')")
    db.execute("select rowcast.publish('infra.alerts', 'disk.full'), rowcast.emit('disk.added')")
    drain()
    assert sorted((r.path, r.json()["type"], r.json().get("topic")) for r in receiver.requests) == [
        ("/hook/named", "disk.alarm", "infra.alerts"),
        ("/hook/named", "disk.full", "infra.alerts"),
        ("/hook/plain", "disk.added", None),
    ]


def test_pages_hold_one_topic_of_one_store_oldest_first(server, api, db, drain):
    assert api.get(f"{TOPIC}/events").json() == {"data": [], "nextCursor": "0"}
    db.execute(
        """select rowcast.publish(topic, 'a.b', jsonb_build_object('n', n), store => store)
           from generate_series(1, 5) n,
                (values ('infra.alerts', 'default'), ('other', 'default'),
                        ('infra.alerts', 'acme')) v (topic, store)
           order by n"""
    )
    drain()
    pages, cursor = [], "0"
    for _ in range(4):
        page = api.get(f"{TOPIC}/events", params={"after": cursor, "limit": 2}).json()
        pages.append([event["data"]["after"]["n"] for event in page["data"]])
        cursor = page["nextCursor"]
    assert pages == [[1, 2], [3, 4], [5], []]
    assert api.get(f"{TOPIC}/events", params={"after": cursor, "timeout": 20}).json() == page
    theirs = server.client(store="acme").get(f"{TOPIC}/events").json()["data"]
    assert [event["workspaceId"] for event in theirs] == ["acme"] * 5


def test_a_thousand_long_polls_hold_no_connection_and_all_wake_on_one_publish(server, api, db, worker):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    request = (
        f"GET {TOPIC}/events?timeout=60000 HTTP/1.1\r\nHost: rowcast\r\n"
        f"Authorization: {api.headers['authorization']}\r\n\r\n"
    )
    with ExitStack() as stack:
        # Both ends of every socket are in this process.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2500), limits[1]))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        polls = []
        for _ in range(10):
            for _ in range(100):
                polls.append(
                    stack.enter_context(socket.create_connection(("127.0.0.1", api.base_url.port), 60))
                )
                polls[-1].sendall(request.encode())
            wait_for(lambda: waiting(server) == len(polls))
        pool = server.runtime.database
        wait_for(lambda: (stats := pool.get_stats())["pool_available"] == stats["pool_size"])
        assert pool.max_size == 10
        assert publish(api, "/api/v1/events/topics/other").status_code == 201
        assert waiting(server) == 1000

        db.execute("select rowcast.publish('infra.alerts', 'disk.full')")

        longest_queue = 0
        for poll in polls:
            longest_queue = max(longest_queue, pool.get_stats()["requests_waiting"])
            with HTTPResponse(poll) as answer:
                answer.begin()
                assert answer.status == 200
                assert [event["type"] for event in json.load(answer)["data"]] == ["disk.full"]
        assert longest_queue < 100, "other requests would wait behind the polls"


def test_a_long_poll_ends_with_an_empty_page_when_the_server_stops(server, api):
    with ThreadPoolExecutor(1) as thread:
        poll = thread.submit(api.get, f"{TOPIC}/events?timeout=60000")
        wait_for(lambda: waiting(server))
        server.stop_serving()
        assert poll.result().json() == {"data": [], "nextCursor": "0"}


def test_an_expired_cursor_is_gone(api, db):
    db.execute("update rowcast.stores set expired_through = rowcast.new_id()")
    answer = api.get(f"{TOPIC}/events?after=evt_{'0' * 25}1")
    assert (answer.status_code, answer.json()["field"]) == (410, "after")


def test_bad_input_names_its_field(api, incidents):
    for field, answer in [
        ("topic", publish(api, "/api/v1/events/topics/infra.*")),
        ("topic", api.get("/api/v1/events/topics/a b/events")),
        ("type", publish(api, type="alert")),
        ("type", publish(api, type="incident.created")),
        ("payload", publish(api, payload=[1])),
        ("deduplicationKey", publish(api, deduplicationKey="")),
        ("deduplicationKey", publish(api, deduplicationKey="\0")),
        ("data", publish(api, data={})),
        ("after", api.get(f"{TOPIC}/events?after=yesterday")),
        ("timeout", api.get(f"{TOPIC}/events?timeout=60001")),
        ("limit", api.get(f"{TOPIC}/events?limit=1001")),
    ]:
        assert (answer.status_code, answer.json()["field"]) == (400, field)


def test_retention_removes_only_the_keys_that_are_free_again(server, db):
    db.execute("select rowcast.publish('t', 'a.b', deduplication_key => 'old')")
    db.execute("update rowcast.bus_keys set held_during = tstzrange(null, now())")
    db.execute("select rowcast.publish('t', 'a.b', deduplication_key => 'new')")
    server.call(lambda context: run_retention(context.runtime.database, server.settings))
    kept = db.execute("select key = rowcast.bus_key('default', 't', 'new') from rowcast.bus_keys")
    assert kept.fetchall() == [(True,)]


@pytest.mark.parametrize("matched", [True, False])
def test_erasing_a_resource_frees_the_keys_of_its_events(server, db, drain, matched):
    db.execute("select rowcast.emit('user.seen')")
    drain()
    both = """select rowcast.publish('t', 'user.left', '{}', id, resource_id => id)
              from unnest(array['1', '2']) id"""
    db.execute(both)
    if matched:
        drain()
    server.call(erase, "user", "1", "default")
    db.execute(both)
    drain()
    left = db.execute("select resource_id from rowcast.events where type = 'user.left' order by id")
    assert left.fetchall() == [("2",), ("1",)]


def test_a_resource_id_may_be_a_number(api, worker):
    api.post("/api/v1/events/topics/t/publish", json={"type": "disk.full", "resourceId": 7})
    (event,) = api.get("/api/v1/events/topics/t/events").json()["data"]
    assert event["resource"]["id"] == "7"
