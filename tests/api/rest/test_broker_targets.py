"""Saving a subscription to a broker. tests/extensions/test_brokers.py publishes to real ones."""

import sys

import psycopg
import pytest
from msgspec.structs import replace

CONNECTIONS = {
    "stream": "redis://:hunter2@127.0.0.1:1",
    "log": "kafka://127.0.0.1:1",
    "bus": "nats://127.0.0.1:1",
    "odd": "kafka://me:hunter2@127.0.0.1:1?no.such.option=1",
}
REDIS = {"kind": "redis", "connection": "stream", "topic": "shop:{{store}}"}
KAFKA = {"kind": "kafka", "connection": "log", "topic": "shop"}
NATS = {"kind": "nats", "connection": "bus", "topic": "shop"}


@pytest.fixture
def server(make_server, settings):
    return make_server(replace(settings, connections=CONNECTIONS))


@pytest.fixture
def operator(server):
    return server.client(operator=True)


def test_a_bad_target_is_refused_by_field(operator, monkeypatch):
    def refusal(target, **fields):
        answer = operator.post(
            "/api/subscriptions", json={"name": "feed", "topics": ["*"], "target": target} | fields
        )
        assert answer.status_code == 400
        assert "hunter2" not in answer.text
        return answer.json()

    for target, fields, field, words in [
        (REDIS | {"connection": "main"}, {}, "target.connection", "Set ROWCAST_CONNECTION_MAIN"),
        (REDIS | {"connection": "log"}, {}, "target.connection", "redis:// or rediss://"),
        (REDIS | {"connection": CONNECTIONS["stream"]}, {}, "target.connection", "is a name"),
        (KAFKA | {"connection": "odd"}, {}, "target.connection", "refuses one of its options"),
        (REDIS | {"topic": " "}, {}, "target.topic", "needs a topic"),
        (REDIS | {"topic": "{{data.id}}"}, {}, "target.topic", "can hold only"),
        (KAFKA | {"topic": "shop:orders"}, {}, "target.topic", "249 letters"),
        (NATS | {"topic": "shop.>"}, {}, "target.topic", "no space"),
        (NATS | {"topic": "$JS.API.STREAM.DELETE.{{store}}"}, {}, "target.topic", "start with `$`"),
        (KAFKA | {"maxLength": 5}, {}, "target.maxLength", "takes no"),
        (REDIS | {"url": "https://example.com"}, {}, "target.url", "takes no"),
        (REDIS, {"headers": {"A": "b"}}, "headers", "takes no"),
        (REDIS, {"public": True}, "target.kind", "public"),
        ({"url": "https://example.com", "topic": "shop"}, {}, "target.topic", "takes no"),
        ({}, {}, "target.url", "Give the URL"),
    ]:
        error = refusal(target, **fields)
        assert (error["field"], words in error["error"]) == (field, True), error

    monkeypatch.setitem(sys.modules, "redis", None)
    assert "the extra `redis`" in refusal(REDIS)["error"]


def test_only_an_operator_saves_one_and_its_store_may_pause_it(api, operator, subscribe):
    assert (
        api.post("/api/subscriptions", json={"name": "feed", "topics": ["*"], "target": REDIS}).status_code
        == 403
    )
    webhook = subscribe()
    assert api.patch(f"/api/subscriptions/{webhook['id']}", json={"target": REDIS}).status_code == 403

    made = subscribe(operator, target=REDIS | {"maxLength": 9})
    path = f"/api/subscriptions/{made['id']}"
    assert made["target"] == REDIS | {"url": "", "maxLength": 9}
    assert api.patch(path, json={"target": {"maxLength": 1}}).status_code == 403
    assert api.patch(path, json={"target": webhook["target"]}).status_code == 403
    assert api.patch(path, json=made | {"enabled": False}).json()["enabled"] is False
    assert operator.patch(path, json={"target": KAFKA}).json()["target"] == KAFKA | {"url": ""}
    changed = operator.patch(path, json={"target": {"kind": "webhook", "url": webhook["target"]["url"]}})
    assert changed.json()["target"].keys() == webhook["target"].keys()


def test_apply_reads_the_connection_from_a_file_and_doctor_misses_it(cli, tmp_path, db):
    (tmp_path / "url").write_text(CONNECTIONS["stream"] + "\n")
    (tmp_path / "rowcast.toml").write_text(
        '[[subscriptions]]\nname = "feed"\ntopics = ["*"]\n'
        'target = { kind = "redis", connection = "main", topic = "shop", maxLength = 5 }\n'
    )
    variables = {"ROWCAST_CONNECTION_MAIN_FILE": str(tmp_path / "url")}
    for _ in range(2):
        assert "target.url" not in cli("apply", "rowcast.toml", env=variables).stdout
    saved = db.execute("select connection, topic, max_length, edit_count from rowcast.subscribers").fetchall()
    assert [tuple(row) for row in saved] == [("main", "shop", 5, 0)]
    assert "ROWCAST_CONNECTION_MAIN" in cli("doctor", status=1).stdout
    assert "ROWCAST_CONNECTION_MAIN" not in cli("doctor", status=None, env=variables).stdout


def test_faces_that_know_only_urls_leave_it_alone(api, operator, subscribe, db):
    made = subscribe(operator, name="feed", target=REDIS)
    assert api.get("/api/v1/webhooks").json()["data"] == []
    assert api.patch(f"/api/v1/webhooks/{made['id']}", json={"events": made["topics"]}).status_code == 403
    with pytest.raises(psycopg.Error, match="has a redis target"):
        db.execute("select rowcast.subscribe('feed', '{*}', 'https://example.com')")


def test_a_new_topic_or_connection_ends_a_hold(operator, subscribe, db):
    path = f"/api/subscriptions/{subscribe(operator, target=REDIS)['id']}"
    for target, is_held in [({"maxLength": 5}, True), ({"topic": "other"}, False), (NATS, False)]:
        db.execute("update rowcast.subscriber_states set resume_at = now() + interval '1 hour'")
        operator.patch(path, json={"target": target}).raise_for_status()
        assert bool(operator.get(path).json()["heldUntil"]) == is_held


def test_a_test_from_a_server_without_the_setting_names_it(operator, subscribe, make_server, settings):
    path = f"/api/subscriptions/{subscribe(operator, target=REDIS)['id']}/test"
    answer = make_server(settings).client(operator=True).post(path)
    assert (answer.status_code, "ROWCAST_CONNECTION_STREAM" in answer.text) == (409, True)
