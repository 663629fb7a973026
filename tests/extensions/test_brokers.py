"""Publishing to real brokers."""

import json
import ssl
from collections import defaultdict

import psutil
import pytest
import trustme
from cloudevents.v1.kafka import KafkaMessage, from_structured
from msgspec.structs import replace

from rowcast.core.brokers.topics import escape
from tests.support.brokers import SERVERS, NatsServer, RedisServer, free_port
from tests.support.waiting import wait_for

AWKWARD_STORE = "a.b/\"c' *>é"


class Feed:
    """A subscription to a broker, made by an operator."""

    def __init__(self, server, kind, store="default", topic="shop.{{store}}.{{type}}", target=(), **fields):
        server.token(store=store)
        self.api, self.where = server.client(operator=True), {"storeId": store}
        target = {"kind": kind, "connection": "main", "topic": topic, **dict(target)}
        body = {"name": "feed", "topics": ["order.*"], "target": target, **fields}
        answer = self.api.post("/api/subscriptions", json=self.where | body)
        assert answer.status_code == 201, answer.text
        self.id = answer.json()["id"]

    def deliveries(self):
        return self.api.get("/api/deliveries", params=self.where | {"subscriptionId": self.id}).json()[
            "deliveries"
        ]

    def edit(self, **fields):
        self.api.patch(f"/api/subscriptions/{self.id}", json=self.where | fields).raise_for_status()

    def ping(self):
        return self.api.post(f"/api/subscriptions/{self.id}/test", json=self.where).json()["delivery"]


@pytest.fixture(params=SERVERS)
def broker(request, tmp_path):
    with SERVERS[request.param](tmp_path) as server:
        server.prepare()
        yield server


@pytest.fixture
def connected(settings):
    return lambda url: replace(settings, connections={"main": url}, retry_schedule=(0.2,))


def emit(db, resource_id="1", store="default", **data):
    db.execute("select rowcast.emit('order.placed', %s, %s, %s)", [json.dumps(data), resource_id, store])


def test_the_message_is_the_envelope_and_row_text_stays_text(broker, connected, make_server, drain, db):
    settings = connected(broker.url)
    feed = Feed(make_server(settings), broker.kind, AWKWARD_STORE)
    emit(db, "7 *", AWKWARD_STORE, note='"\r\nPUB x 1')
    drain(settings)

    (delivery,), (message,) = feed.deliveries(), broker.received()
    assert delivery["status"] == "delivered"
    assert message.topic == f"shop.{escape(AWKWARD_STORE)}.order.placed"
    assert message.envelope["id"] == delivery["eventId"]
    assert message.envelope["data"]["object"] == {"note": '"\r\nPUB x 1'}
    content_type = "application/cloudevents+json; charset=UTF-8"
    assert (
        message.labels
        == {
            "kafka": {"key": "order/7 *", "content-type": content_type},
            "nats": {"Nats-Msg-Id": delivery["id"], "Content-Type": content_type},
            "redis": {"id": delivery["id"], "type": "order.placed"},
        }[broker.kind]
    )
    assert from_structured(KafkaMessage({}, None, message.body))["subject"] == "order/7 *"

    assert feed.ping()["status"] == "delivered"
    assert sorted(each.envelope["type"] for each in broker.received()) == ["order.placed", "test.ping"]


def test_a_test_leaves_no_connection_open(broker, connected, make_server):
    feed = Feed(make_server(connected(broker.url)), broker.kind)
    assert [feed.ping()["status"] for _ in range(3)] == ["delivered"] * 3
    own = psutil.Process().net_connections
    wait_for(lambda: not any(each.raddr and each.raddr.port == broker.port for each in own()))


def test_a_running_worker_follows_a_change_of_kind(
    tmp_path, connected, make_server, make_worker, db, receiver
):
    with RedisServer(tmp_path) as redis:
        settings = connected(redis.url)
        feed = Feed(make_server(settings), "redis")
        make_worker(settings)
        emit(db)
        wait_for(redis.received)
        feed.edit(target={"kind": "webhook", "url": receiver.url})
        # The edit takes a moment to reach the worker.
        wait_for(lambda: emit(db) or receiver.requests)
    assert "internal" not in {each["error"] for each in feed.deliveries()}


def test_each_stores_merged_updates_go_to_that_stores_topic(tmp_path, connected, make_server, drain, db):
    with RedisServer(tmp_path) as redis:
        settings = connected(redis.url)
        Feed(make_server(settings), "redis", allStores=True, coalesceMs=3_600_000)
        for number, store in enumerate("abab"):
            db.execute(
                "select rowcast.emit('order.updated', %s, '1', %s)", [json.dumps({"n": number}), store]
            )
        drain(settings)
        db.execute("update rowcast.pending_deliveries set next_attempt_at = now()")
        drain(settings)
        sent = [(each.topic, each.envelope["data"]) for each in redis.received()]
    assert sorted((topic, data["store"]["id"], data["object"]["n"]) for topic, data in sent) == [
        ("shop.a.order.updated", "a", 2),
        ("shop.b.order.updated", "b", 3),
    ]


def test_an_outage_under_load_loses_nothing_keeps_order_and_holds_nobody_else(
    broker, connected, make_server, make_worker, db, receiver
):
    settings = connected(broker.url)
    feed = Feed(make_server(settings), broker.kind, ordered=True, retries=100, timeoutMs=1000)
    db.execute("select rowcast.subscribe('other', '{order.*}', %s)", [receiver.url])
    make_worker(settings)
    count = (
        "select count(*) from rowcast.deliveries where subscription_id = %s and status = %s and attempt > 0"
    )

    def write(first):
        db.execute(
            "select rowcast.emit('order.placed', jsonb_build_object('n', n), (n %% 10)::text)"
            " from generate_series(%s::int, %s::int + 399) n",
            [first, first],
        )

    write(0)
    wait_for(lambda: db.execute(count, [feed.id, "delivered"]).fetchone()[0])
    broker.stop()
    write(400)
    wait_for(lambda: len(receiver.requests) >= 800)
    wait_for(lambda: db.execute(count, [feed.id, "pending"]).fetchone()[0])
    broker.start()
    write(800)
    wait_for(lambda: db.execute(count, [feed.id, "delivered"]).fetchone()[0] == 1200, 90)

    seen = defaultdict(list)
    for envelope in (message.envelope for message in broker.received()):
        numbers, number = seen[envelope["subject"]], envelope["data"]["object"]["n"]
        # A message whose acknowledgement was lost comes again, straight after itself.
        if numbers[-1:] != [number]:
            numbers.append(number)
    assert seen == {f"order/{key}": list(range(key, 1200, 10)) for key in range(10)}


def test_a_worker_without_the_setting_waits_and_one_with_it_sends(
    tmp_path, connected, make_server, drain, db
):
    with RedisServer(tmp_path) as redis:
        settings = connected(redis.url)
        feed = Feed(make_server(settings), "redis", target={"maxLength": 2})
        for number in range(3):
            emit(db, n=number)
        drain()
        assert [(each["status"], each["attempt"]) for each in feed.deliveries()] == [("pending", 0)] * 3
        db.execute("update rowcast.pending_deliveries set next_attempt_at = now()")
        drain(settings)
        assert [each["status"] for each in feed.deliveries()] == ["delivered"] * 3
        assert [each.envelope["data"]["object"]["n"] for each in redis.received()] == [1, 2]


@pytest.mark.parametrize("kind", SERVERS)
def test_a_broker_that_is_down_is_a_network_error(kind, connected, make_server):
    feed = Feed(make_server(connected(f"{kind}://127.0.0.1:{free_port()}")), kind, timeoutMs=300)
    delivery = feed.ping()
    assert (delivery["status"], delivery["error"]) == ("pending", "network")
    assert delivery["errorDetail"].endswith("TRANSPORT." if kind == "kafka" else "refused.")


def test_a_topic_that_is_too_long_ends_that_one_delivery(connected, make_server, drain, db):
    settings, store = connected(f"kafka://127.0.0.1:{free_port()}"), "." * 100
    feed = Feed(make_server(settings), "kafka", store)
    emit(db, store=store)
    drain(settings)
    (delivery,) = feed.deliveries()
    assert (delivery["status"], delivery["error"]) == ("failed", "template")
    assert "249" in delivery["errorDetail"]


@pytest.fixture
def certificates(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    return tmp_path / "ca.pem", tmp_path / "server.pem"


def verdict(feed):
    delivery = feed.ping()
    return delivery["error"], delivery["errorDetail"]


def test_redis_with_tls_and_a_password(tmp_path, certificates, connected, make_server):
    (authority, own), port = certificates, free_port()
    tls = ["--tls-port", port, "--tls-cert-file", own, "--tls-key-file", own, "--tls-auth-clients", "no"]
    with RedisServer(tmp_path, *tls, "--requirepass", "p@ss") as redis:

        def feed(login, options=f"?ssl_ca_certs={authority}", **fields):
            return Feed(
                make_server(connected(f"rediss://:{login}@127.0.0.1:{port}{options}")), "redis", **fields
            )

        assert verdict(feed("p%40ss")) == (None, None)
        assert verdict(feed("wrong")) == ("network", "Redis refused the login.")
        assert "certificate was not accepted" in verdict(feed("p%40ss", ""))[1]
        redis.url = redis.url.replace("//", "//:p%40ss@")
        redis.client().set("taken", 1)
        error, detail = verdict(feed("p%40ss", topic="taken"))
        assert (error, "WRONGTYPE" in detail) == ("rejected", True)


def test_nats_never_falls_back_from_tls(tmp_path, connected, make_server):
    with NatsServer(tmp_path) as nats:
        nats.prepare()
        error, detail = verdict(Feed(make_server(connected(f"tls://127.0.0.1:{nats.port}")), "nats"))
        assert (error, "asks for TLS" in detail, nats.received()) == ("network", True, [])


def test_nats_with_tls_and_a_password(tmp_path, certificates, connected, make_server):
    authority, own = certificates
    with NatsServer(
        tmp_path, "--tls", "--tlscert", own, "--tlskey", own, "--user", "me", "--pass", "p@ss"
    ) as nats:
        nats.prepare(tls=ssl.create_default_context(cafile=authority), user="me", password="p@ss")

        def feed(login, options=f"?tlsca={authority}", **fields):
            url = f"tls://me:{login}@127.0.0.1:{free_port()},127.0.0.1:{nats.port}{options}"
            return Feed(make_server(connected(url)), "nats", **fields)

        assert verdict(feed("p%40ss")) == (None, None)
        assert verdict(feed("wrong")) == ("network", "NATS refused the login.")
        assert "certificate was not accepted" in verdict(feed("p%40ss", ""))[1]
        assert verdict(feed("p%40ss", topic="other")) == (
            "rejected",
            "No JetStream stream takes this subject.",
        )
