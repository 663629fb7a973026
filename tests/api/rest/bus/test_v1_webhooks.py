from tests.support.waiting import wait_for

WEBHOOKS = "/api/v1/webhooks"


def deliveries(api, webhook, **query):
    return api.get(f"{WEBHOOKS}/{webhook['id']}/deliveries", params=query).json()["data"]


def test_a_webhook_is_a_subscription_under_other_names(api, hook):
    webhook = hook("record.created")
    assert (webhook["retries"], webhook["retryStrategy"], webhook["timeoutMs"]) == (5, "exponential", 10_000)
    (subscription,) = api.get("/api/subscriptions").json()["subscriptions"]
    assert webhook["id"] == f"wh_{subscription['id']}"
    assert (subscription["topics"], subscription["format"]) == (["record.created"], "changes")
    assert api.get(WEBHOOKS).json() == {"data": [webhook]}
    path = f"{WEBHOOKS}/{webhook['id']}"
    assert api.get(path).json() == api.get(f"{WEBHOOKS}/{subscription['id']}").json() == webhook

    changes = {
        "events": ["a.b"],
        "url": webhook["url"] + "2",
        "filter": {"n": 1},
        "secret": "mine",
        "retries": 2,
    }
    edited = api.patch(path, json=changes).json()
    assert edited == webhook | changes | {key: edited[key] for key in ("updatedAt", "standardSecret")}
    assert api.patch(path, json={"filter": None}).json()["filter"] is None
    assert api.delete(path).status_code == 204
    assert api.get(path).status_code == api.get(f"{path}/deliveries").status_code == 404


def test_an_edit_keeps_the_meaning_of_record_topics(api, db, incidents, hook, receiver, drain):
    webhook = hook("record.created")
    api.patch(f"{WEBHOOKS}/{webhook['id']}", json={"name": "renamed"})
    api.patch(f"/api/subscriptions/{webhook['id'][3:]}", json={"name": "again"})
    db.execute("insert into desk.incidents (id) values (1)")
    drain()
    assert [request.json()["type"] for request in receiver.requests] == ["record.created"]


def test_scopes_guard_secrets_and_events(server, hook):
    path = f"{WEBHOOKS}/{hook('record.*', headers={'X-Key': 'hush'})['id']}"
    shown = server.client("settings:read").get(path).json()
    assert shown["headers"] == {"X-Key": "[redacted]"}
    assert not {"secret", "standardSecret"} & shown.keys()
    writer = server.client("settings:write")
    assert writer.patch(path, json={"events": ["record.*"]}).status_code == 403
    assert writer.patch(path, json={"enabled": False}).json()["enabled"] is False


def test_errors_use_the_names_of_v1(api, hook, receiver):
    path = f"{WEBHOOKS}/{hook()['id']}"
    valid = {"name": "n", "url": receiver.url, "events": ["*"]}
    for field, value in [
        ("events", ["incident"]),
        ("events", []),
        ("url", "http://crm.example.com/hook"),
        ("secret", "whsec_!"),
        ("filter", {"n": {"gte ": 1}}),
        ("retries", 0),
        ("busTopic", "infra.*"),
        ("topics", ["*"]),
    ]:
        for answer in api.post(WEBHOOKS, json=valid | {field: value}), api.patch(path, json={field: value}):
            assert (answer.status_code, answer.json().get("field")) == (400, field)


def test_five_attempts_keep_the_start_of_the_last_answer(api, db, hook, receiver, worker):
    receiver.respond = lambda request: (422, {}, b"no" * 5000)
    webhook = hook("a.b", retryMaxDelayMs=1)
    db.execute("select rowcast.emit('a.b')")
    (failed,) = wait_for(lambda: deliveries(api, webhook, status="failed"))
    assert failed.pop("lastDurationMs") >= 0
    assert failed.pop("lastAttemptAt").endswith("Z")
    assert failed == {
        "id": f"del_{receiver.requests[0].headers['webhook-id']}",
        "eventId": receiver.requests[0].json()["id"],
        "eventType": "a.b",
        "url": receiver.url,
        "status": "failed",
        "attempts": 5,
        "lastResponseStatus": 422,
        "lastResponseBody": "no" * 512,
    }
    assert len(receiver.requests) == 5
    assert deliveries(api, webhook, status="delivered") == []


def test_the_first_retry_is_half_a_minute_away_and_other_formats_keep_no_answer(
    api, db, hook, receiver, drain
):
    receiver.respond = lambda request: (500, {}, b"\0\xff")
    webhook = hook("a.b")
    other = api.post(
        "/api/subscriptions", json={"name": "c", "topics": ["a.b"], "target": {"url": receiver.url}}
    )
    db.execute("select rowcast.emit('a.b')")
    drain()
    assert deliveries(api, webhook)[0]["lastResponseBody"] == "\ufffd\ufffd"
    assert deliveries(api, other.json())[0]["lastResponseBody"] is None
    wait = "select next_attempt_at - last_attempt_at from rowcast.deliveries where subscription_id = %s"
    assert 30 <= db.execute(wait, (webhook["id"][3:],)).fetchone()[0].total_seconds() < 59


def test_a_replay_restarts_a_failure_and_repeats_a_success(server, api, db, incidents, hook, receiver, drain):
    receiver.respond = lambda request: (400, {}, b"no")
    webhook, other = hook("record.created", retries=1), hook("x.y")
    db.execute("insert into desk.incidents (id) values (1)")
    drain()
    (first,) = deliveries(api, webhook)
    replay = f"deliveries/{first['id']}/replay"
    assert api.post(f"{WEBHOOKS}/{other['id']}/{replay}").status_code == 404

    receiver.respond = lambda request: (200, {}, b"thanks")
    ids = []
    for _ in range(2):
        answer = server.client("settings:write").post(f"{WEBHOOKS}/{webhook['id']}/{replay}")
        assert (answer.status_code, answer.json()["status"]) == (202, "pending")
        ids.append(answer.json()["id"])
        drain()
    assert first["id"] == ids[0] != ids[1]
    listed = deliveries(api, webhook)
    assert [(each["id"], each["status"], each["lastResponseBody"]) for each in listed] == [
        (id, "delivered", None) for id in reversed(ids)
    ]
    assert deliveries(api, webhook, limit=1) + deliveries(api, webhook, before=ids[1]) == listed
    assert [request.body for request in receiver.requests] == [receiver.requests[0].body] * 3
