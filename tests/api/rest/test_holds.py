"""A subscription shows why nothing is being sent, and what a person does about it takes effect at once."""

from datetime import UTC, datetime, timedelta

from tests.support.waiting import wait_for


def hold(api, subscription):
    found = api.get(f"/api/subscriptions/{subscription['id']}").json()
    return found["heldReason"], found["heldUntil"]


def test_a_manual_retry_lifts_a_retry_after_hold(api, subscribe, emit, receiver, worker):
    receiver.respond = lambda request: (429, {"retry-after": 600}, b"")
    subscription = subscribe()
    path = f"/api/subscriptions/{subscription['id']}"
    emit()
    wait_for(lambda: hold(api, subscription)[0])
    reason, until = hold(api, subscription)
    assert reason == "retry_after"
    assert timedelta(seconds=500) < datetime.fromisoformat(until) - datetime.now(UTC) < timedelta(seconds=610)

    sent_back = api.patch(path, json=api.get(path).json() | {"name": "renamed", "heldReason": None}).json()
    assert (sent_back["name"], sent_back["heldReason"]) == ("renamed", "retry_after")

    emit()
    receiver.respond = lambda request: 200
    api.post(f"/api/deliveries/{receiver.requests[0].headers['webhook-id']}/retry").raise_for_status()
    assert hold(api, subscription) == (None, None)
    receiver.wait_for(3)


def test_probing_shows_until_the_endpoint_answers(api, db, subscribe, emit, receiver, drain):
    receiver.respond = lambda request: 500
    subscription = subscribe(retries=1)
    for _ in range(5):
        emit()
    drain()
    db.execute("update rowcast.subscriber_states set resume_at = '2100-01-01Z'")
    assert hold(api, subscription) == ("probing", "2100-01-01T00:00:00.000Z")
    db.execute("update rowcast.subscriber_states set resume_at = now()")
    assert hold(api, subscription) == ("probing", None)

    receiver.respond = lambda request: 200
    emit()
    drain()
    assert hold(api, subscription) == (None, None)


def test_a_changed_rate_limit_drops_the_old_gap(api, subscribe, emit, receiver, worker):
    subscription = subscribe(rateLimit=0.001)
    emit()
    emit()
    wait_for(lambda: api.get("/api/deliveries?status=delivered").json()["deliveries"])
    assert (len(receiver.requests), hold(api, subscription)) == (1, (None, None))
    api.patch(f"/api/subscriptions/{subscription['id']}", json={"rateLimit": 100}).raise_for_status()
    receiver.wait_for(2)
