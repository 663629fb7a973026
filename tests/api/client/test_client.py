import asyncio
import inspect
import socket
from decimal import Decimal

import pytest
from anyio.from_thread import start_blocking_portal

from rowcast.api import (
    AsyncClient,
    Client,
    Conflict,
    Forbidden,
    InvalidInput,
    NotAuthenticated,
    NotFound,
    PreconditionFailed,
    Tag,
    Unavailable,
    emit,
)
from tests.support.waiting import wait_for

AWKWARD = {"text": "line\u2028separator\n\ndata: x", "amount": Decimal("12345678901234567890.123456789")}


class Awaited:
    """Drives an AsyncClient from a plain test, so that one set of tests covers both clients."""

    def __init__(self, client, portal):
        self._client, self._portal = client, portal

    def __getattr__(self, name):
        def call(*arguments, **named):
            result = getattr(self._client, name)(*arguments, **named)
            return self._iterate(result) if inspect.isasyncgen(result) else self._wait(result)

        return call

    def _wait(self, awaitable):
        return self._portal.call(asyncio.wait_for, awaitable, 60)

    def _iterate(self, items):
        try:
            while (item := self._wait(anext(items, None))) is not None:
                yield item
        finally:
            self._wait(items.aclose())


@pytest.fixture(params=["sync", "async"])
def connect(request):
    clients = []
    with start_blocking_portal() as portal:

        def make(url, token, **options):
            options |= {"trust_env": False, "verify": False}
            if request.param == "sync":
                clients.append(Client(url, token, **options))
            else:
                clients.append(Awaited(AsyncClient(url, token, **options), portal))
            return clients[-1]

        yield make
        for client in clients:
            client.close() if request.param == "sync" else client.aclose()


@pytest.fixture
def client(connect, server):
    return connect(server.url, server.token())


def test_events_are_paged_both_ways(client, connect, server, db, drain):
    db.execute("select rowcast.emit('tick.counted', jsonb_build_object('n', n)) from generate_series(1, 7) n")
    emit(db, "tick.counted", {"n": 8}, store="acme")
    drain()

    def numbers(client, **options):
        return [event.data["n"] for event in client.events("tick.*", page_size=2, **options)]

    assert numbers(client) == [7, 6, 5, 4, 3, 2, 1]
    assert numbers(client, since="0", filter={"n": {"gt": 2}}) == [3, 4, 5, 6, 7]
    assert numbers(connect(server.url, server.token(operator=True), store="acme")) == [8]


def test_following_resumes_where_the_stream_broke(client, server, worker, monkeypatch):
    monkeypatch.setattr("rowcast.api.client.carriers.RECONNECT_SECONDS", 0.01)
    first = client.emit("tick.counted", AWKWARD, resource_id=1)
    assert client.event(first.id).data == AWKWARD
    events = client.follow("tick.*", since="0")
    assert next(events) == first

    server.runtime.watcher.release()
    assert client.request("GET", "/healthz")
    server.runtime.watcher.released = False
    second = client.emit("tick.counted", resource_id=2)
    assert next(events) == second
    events.close()


def test_subscriptions_and_deliveries(client, worker, make_receiver):
    receiver = make_receiver(lambda request: 400)
    made = client.create_subscription("crm", ["tick.*"], receiver.url, retries=1, timeout_ms=5000)
    assert (made.timeout_ms, client.subscriptions()) == (5000, [made])
    for _ in range(3):
        first = client.emit("tick.counted")
    wait_for(lambda: len(list(client.deliveries(status="dead", subscription_id=made.id, page_size=2))) == 3)

    receiver.respond = lambda request: 200
    (dead,) = client.deliveries(event_id=first.id)
    assert client.delivery(dead.id).attempts[0].response_status == 400
    assert client.retry_delivery(dead.id).status == "pending"
    assert client.retry_dead_letters() == 2
    replay = client.replay(made.id, "0")
    receiver.wait_for(9)
    wait_for(lambda: client.replay_progress(replay.id).done)
    assert client.replay_progress(replay.id).queued == 3
    assert client.test_subscription(made.id).status == "delivered"
    assert client.rotate_secret(made.id).target.secret != made.target.secret
    assert client.update_subscription(made.id, enabled=False).enabled is False
    assert client.publish("alerts", "disk.full", deduplication_key="a")["duplicate"] is False
    client.delete_subscription(made.id)
    with pytest.raises(NotFound):
        client.subscription(made.id)


def test_flows(client):
    made = client.create_flow("label", {"type": "event", "topics": ["order.*"]}, [Tag(add=["seen"])])
    assert made.actions[0].id
    assert (made.actions, client.flows()) == ([Tag(add=["seen"], id=made.actions[0].id)], [made])
    assert client.update_flow(made.id, enabled=False) == client.flow(made.id) != made
    assert client.rotate_flow_secret(made.id, secret="new", expire_old=True).secret == "new"
    assert client.replay_progress(client.replay_flow(made.id, "0").id).queued == 0
    client.delete_flow(made.id)
    assert client.flows() == []


def test_refusals_become_errors_that_name_the_cause(client, connect, server, receiver):
    with pytest.raises(InvalidInput) as refusal:
        next(client.follow(filter="data.a = 1"))
    assert (refusal.value.field, refusal.value.position) == ("filter", 7)
    with pytest.raises(InvalidInput):
        client.delete_subscription("..")
    with pytest.raises(NotAuthenticated):
        connect(server.url, "rc_wrong").subscriptions()
    with pytest.raises(Forbidden):
        connect(server.url, server.token("events:read")).emit("tick.counted")
    with pytest.raises(Unavailable, match="not one of Rowcast's"):
        connect(receiver.url, "rc_any").emit("tick.counted")
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        with pytest.raises(Unavailable, match="can't be reached"):
            next(connect(f"http://127.0.0.1:{unserved.getsockname()[1]}", "rc_any").follow())


def test_creates_can_be_repeated_and_edits_made_conditional(client, receiver):
    trigger = {"type": "event", "topics": ["a.b"]}
    for noun, parts in ("subscription", (["a.b"], receiver.url)), ("flow", (trigger, [Tag("t")])):
        create, update, delete = (
            getattr(client, f"{verb}_{noun}") for verb in ("create", "update", "delete")
        )
        made = create("n", *parts, idempotency_key="k")
        assert create("n", *parts, idempotency_key="k") == made
        with pytest.raises(Conflict, match="another body"):
            create("other", *parts, idempotency_key="k")
        with pytest.raises(InvalidInput, match="printable ASCII"):
            create("n", *parts, idempotency_key="clé")
        assert getattr(client, noun)(made.id).etag == made.etag
        edited = update(made.id, name="first", if_match=made.etag)
        with pytest.raises(PreconditionFailed):
            update(made.id, name="second", if_match=made.etag)
        with pytest.raises(PreconditionFailed):
            delete(made.id, if_match=made.etag)
        (listed,) = getattr(client, f"{noun}s")()
        with pytest.raises(AttributeError, match="by its id"):
            update(made.id, name="second", if_match=listed.etag)
        delete(made.id, if_match=edited.etag)
