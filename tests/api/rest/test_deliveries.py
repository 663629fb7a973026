import time
from datetime import datetime, timedelta

from rowcast.core.events.ids import new_id
from rowcast.core.webhooks.signing import signing_key, webhook_signature


def listed(api, **query):
    return api.get("/api/deliveries", params=query).json()["deliveries"]


def number(request):
    return request.json()["data"]["object"]["n"]


def test_deliveries_are_listed_and_dead_letters_retried(api, subscribe, emit, drain, receiver):
    receiver.respond = lambda request: 400 if number(request) else 200
    first, second = subscribe(retries=1)["id"], subscribe(retries=1)["id"]
    for n in range(3):
        emit(n=n)
    drain()
    everything = listed(api)
    assert [each["id"] for each in everything] == sorted((each["id"] for each in everything), reverse=True)
    page = api.get("/api/deliveries?limit=4").json()
    rest = api.get("/api/deliveries", params={"before": page["nextCursor"]}).json()
    assert (page["deliveries"] + rest["deliveries"], rest["nextCursor"]) == (everything, None)
    assert listed(api, status="dead") == listed(api, status="failed") == everything[:4]
    assert listed(api, status="delivered") == listed(api, eventId=everything[-1]["eventId"]) == everything[4:]
    assert [each["subscriptionId"] for each in listed(api, subscriptionId=first)] == [first] * 3
    assert api.get("/api/deliveries", params={"flowId": first}).status_code == 404
    assert api.post(f"/api/deliveries/{everything[-1]['id']}/retry").status_code == 409

    receiver.respond = lambda request: 200
    dead = listed(api, subscriptionId=first, status="dead")[0]
    retried = api.post(f"/api/deliveries/{dead['id']}/retry").json()
    assert (retried["status"], retried["attempt"]) == ("pending", 0)
    assert [each["id"] for each in listed(api, status="pending")] == [dead["id"]]
    assert api.post("/api/deliveries/retry", json={"subscriptionId": first}).json() == {"retried": 1}
    drain()
    attempts = api.get(f"/api/deliveries/{dead['id']}").json()["attempts"]
    assert [(each["responseStatus"], each["error"]) for each in attempts] == [(400, "http_400"), (200, None)]

    api.delete(f"/api/subscriptions/{second}")
    orphans = listed(api, status="dead")
    assert [each["subscriptionId"] for each in orphans] == [second] * 2
    assert api.post(f"/api/deliveries/{orphans[0]['id']}/retry").status_code == 409
    assert api.post("/api/deliveries/retry").json() == {"retried": 0}


def test_a_delivery_shows_its_last_attempt_and_its_next(api, subscribe, emit, drain, receiver):
    receiver.respond = lambda request: 400
    subscription = subscribe(retryStrategy="exponential")["id"]
    emit(n=1)
    drain()
    (delivery,), (request,) = listed(api), receiver.requests
    created, tried, due = (
        datetime.fromisoformat(delivery.pop(name)) for name in ("createdAt", "lastAttemptAt", "nextAttemptAt")
    )
    assert created <= tried <= due - timedelta(seconds=27)
    assert isinstance(delivery.pop("durationMs"), int)
    assert delivery == {
        "id": request.headers["webhook-id"],
        "subscriptionId": subscription,
        "flowId": None,
        "eventId": request.json()["id"],
        "eventType": request.json()["type"],
        "attempt": 1,
        "status": "pending",
        "responseStatus": 400,
        "error": "http_400",
        "errorDetail": None,
        "responseBody": None,
        "replacedBy": None,
        "mergedInto": None,
        "dismissedAt": None,
        "resource": "order",
        "resourceId": None,
        "cancelledBy": None,
        "waitsUntil": None,
        "refusedCount": 0,
    }


def test_a_test_ping_ignores_topics_filter_and_pause(api, subscribe, receiver):
    path = f"/api/subscriptions/{subscribe(filter='false', enabled=False)['id']}"
    result = api.post(f"{path}/test").json()
    assert (result["delivery"]["status"], result["event"]["type"]) == ("delivered", "test.ping")
    assert [request.headers["webhook-id"] for request in receiver.requests] == [result["delivery"]["id"]]
    receiver.respond = lambda request: 500
    assert api.post(f"{path}/test").json()["delivery"]["error"] == "http_500"
    assert (api.get(path).json()["lastStatus"], api.get(path).json()["failureCount"]) == (500, 1)


def test_a_range_of_ids_or_times_is_replayed(api, db, subscribe, emit, drain, receiver):
    times = []
    for n in range(4):
        times.append(db.execute("select clock_timestamp()").fetchone()[0].isoformat())
        emit(n=n)
    drain()
    ids = [event["id"] for event in api.get("/api/events?since=0").json()["events"]]
    subscription = subscribe()["id"]

    def replay(**body):
        return api.post(f"/api/subscriptions/{subscription}/replay", json=body)

    def replayed(**body):
        receiver.requests.clear()
        assert replay(**body).status_code == 202
        drain()
        return sorted(map(number, receiver.requests))

    assert replayed(since=ids[0], before=ids[2]) == [1]
    assert replayed(since=times[1], before=times[3]) == [1, 2]
    assert replayed(since=0, onlyMissing=True) == [0, 3]

    assert replay(since="yesterday").json()["field"] == "since"
    assert replay(since=ids[2], before=ids[1]).json()["field"] == "before"
    db.execute("insert into rowcast.expired_deliveries values (%s, %s)", [subscription, ids[1]])
    assert [replay(since=since, onlyMissing=True).status_code for since in (0, ids[1])] == [410, 202]
    db.execute("update rowcast.stores set expired_through = %s", [ids[2]])
    assert [replay(since=since, onlyMissing=True).status_code for since in (0, ids[1])] == [202, 410]


def test_a_replay_covers_what_had_committed_even_if_no_worker_had_matched_it(
    api, subscribe, emit, drain, receiver
):
    emit(n=0)
    drain()
    emit(n=1)
    assert api.post(f"/api/subscriptions/{subscribe()['id']}/replay", json={"since": 0}).status_code == 202
    emit(n=2)
    drain()
    assert sorted(map(number, receiver.requests)) == [0, 1, 2]


def test_the_echo_sink_keeps_the_last_twenty_signed_requests(server, api, subscribe, emit, drain):
    target = {"kind": "agent", "url": f"{server.url}/api/events/echo", "bearer": "hush"}
    subscription = subscribe(target=target, headers={"X-Rowcast-Key": "hush"}, maxConcurrency=1)
    for n in range(22):
        emit(n=n)
    drain(server.settings)
    answer = api.get("/api/events/echo")
    echoes = answer.json()["echoes"]
    assert [echo["body"][0]["data"]["object"]["n"] for echo in echoes] == list(range(21, 1, -1))
    assert (echoes[0]["signatureValid"], echoes[0]["headers"]["x-rowcast-event"]) == (True, "order.placed")
    assert "hush" not in answer.text
    assert server.client(store="acme").get("/api/events/echo").json() == {"echoes": []}

    def post(id=echoes[0]["deliveryId"], secret=subscription["target"]["secret"], age=0, body=b"{}"):
        timestamp = int(time.time()) - age
        signature = webhook_signature([signing_key(secret)], id, timestamp, body)
        headers = {"webhook-id": id, "webhook-timestamp": str(timestamp), "webhook-signature": signature}
        return api.post("/api/events/echo", content=body, headers=headers).status_code

    assert [post(id=new_id()), post(id="x"), post(secret="other"), post(age=600)] == [401] * 4
    assert [post(body=b"\xff"), post()] == [400, 200]
