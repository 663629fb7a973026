"""Dead letters that are retried together or replaced by a replay, and following that replay."""

from msgspec.structs import replace

from rowcast.api.operations.subscriptions import deliveries
from tests.support.waiting import wait_for


def listed(api, status):
    return api.get("/api/deliveries", params={"status": status}).json()["deliveries"]


def number(request):
    return request.json()["data"]["object"]["n"]


def test_an_ordered_subscriptions_dead_letters_go_back_in_line(
    api, subscribe, emit, drain, receiver, make_worker, settings, monkeypatch
):
    monkeypatch.setattr(deliveries, "RETRY_BATCH", 2)
    monkeypatch.setattr(deliveries, "SORTED_AT_ONCE", 4)
    receiver.respond = lambda request: 400
    emit(resource_id="a", n=0)
    path = f"/api/subscriptions/{subscribe(ordered=True, retries=1)['id']}"
    for n in range(1, 9):
        emit(resource_id="ab"[n % 2], n=n)
    drain()
    # This gives the oldest event the newest dead letter.
    api.post(f"{path}/replay", json={"since": 0, "before": listed(api, "dead")[-1]["eventId"]})
    drain()
    api.patch(path, json={"retries": 2})

    # While the first of `a` waits for its next attempt, the rest of `a` must wait too.
    receiver.requests.clear()
    receiver.respond = lambda request: 200 if number(request) else 400
    make_worker(replace(settings, retry_schedule=(3600,)))
    assert api.post("/api/deliveries/retry").json() == {"retried": 9}
    wait_for(lambda: len(listed(api, "delivered")) >= 4 and listed(api, "pending"))
    arrived = [number(request) for request in receiver.wait_for(5)]
    assert ([n for n in arrived if n % 2], [n for n in arrived if not n % 2]) == ([1, 3, 5, 7], [0])

    first = wait_for(lambda: [each for each in listed(api, "pending") if each["error"] and each["attempt"]])
    receiver.respond = lambda request: 200
    api.post(f"/api/deliveries/{first[0]['id']}/retry")
    assert [number(request) for request in receiver.wait_for(10)[5:]] == [0, 2, 4, 6, 8]


def test_a_replaced_dead_letter_is_neither_counted_nor_retried(api, db, subscribe, emit, drain, receiver):
    receiver.respond = lambda request: 400
    subscription = subscribe(retries=1)["id"]
    emit(n=0)
    emit(n=1)
    drain()
    kept, replaced = listed(api, "dead")
    assert api.get("/api/status").json()["deadLetters"] == 2

    receiver.respond = lambda request: 200
    wanted = {"since": 0, "before": kept["eventId"], "onlyMissing": True}
    api.post(f"/api/subscriptions/{subscription}/replay", json=wanted)
    drain()
    (new,) = listed(api, "delivered")
    assert listed(api, "dead") == [kept, replaced | {"replacedBy": new["id"]}]
    in_sql = db.execute("select replaced_by from rowcast.deliveries where id = %s", [replaced["id"]])
    assert in_sql.fetchone() == (new["id"],)
    assert api.get("/api/status").json()["deadLetters"] == 1

    refusal = api.post(f"/api/deliveries/{replaced['id']}/retry")
    assert (refusal.status_code, new["id"] in refusal.json()["error"]) == (409, True)
    assert api.post("/api/deliveries/retry").json() == {"retried": 1}
    assert [each["id"] for each in listed(api, "dead")] == [replaced["id"]]

    again = api.post(f"/api/v1/webhooks/{subscription}/deliveries/{replaced['id']}/replay")
    assert (again.status_code, replaced["id"] in again.json()["id"]) == (202, False)


def test_a_replay_is_followed_by_its_id(api, server, subscribe, emit, drain):
    emit()
    emit()
    replay = api.post(f"/api/subscriptions/{subscribe()['id']}/replay", json={"since": 0}).json()
    path = f"/api/replays/{replay['id']}"
    assert api.get(path).json() == {"done": False, "queued": 0}
    drain()
    assert api.get(path).json() == {"done": True, "queued": 2}
    assert server.client(store="rival").get(path).status_code == 404
    for unknown in "0", "x", "-1", "\N{SUPERSCRIPT TWO}", "9" * 30:
        assert api.get(f"/api/replays/{unknown}").json() == {"error": "There is no such replay."}
