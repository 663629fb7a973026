from urllib.parse import quote


def test_a_resource_has_a_history_and_a_state_at_each_time(api, db, drain):
    db.execute("create table orders (id int primary key, status text); select rowcast.track('orders')")
    db.execute("select rowcast.alias('orders.touched', 'orders.updated')")
    times = []
    for write in (
        "insert into orders values (1, 'open')",
        "update orders set status = 'paid'",
        "delete from orders",
    ):
        times.append(db.execute("select clock_timestamp()").fetchone()[0].isoformat())
        db.execute(write)
    db.execute("insert into orders values (2, repeat('x', 40000))")
    drain()

    def get(id=1, **query):
        return api.get(f"/api/resources/orders/{id}", params=query)

    history = get().json()["history"]
    assert [event["type"] for event in history] == ["orders.created", "orders.updated", "orders.deleted"]
    assert get(since=get(limit=2).json()["nextCursor"]).json()["history"] == history[2:]
    assert [get(at=at).json()["state"]["status"] for at in times[1:]] == ["open", "paid"]
    assert api.get(f"/api/resources/orders/1?at={times[1]}").json()["state"]["status"] == "open"
    assert get().json()["state"] is None
    assert [
        get(at=times[0]).status_code,
        get(3).status_code,
        get(2, at="2999-01-01T00:00:00Z").status_code,
    ] == [
        404,
        404,
        409,
    ]
    assert "state" not in get(2).json()
    assert "was cut" in get(2).json()["stateError"]
    assert get(at="2025-06-01T10:00:00").json()["field"] == "at"


def test_any_key_can_be_named_in_the_path(api, db, emit, drain):
    db.execute("create table pairs (a text, b int, primary key (a, b)); select rowcast.track('pairs')")
    db.execute("insert into pairs values ('x', 1)")
    keys = ["a/b", "a//b", "/a/b/", "a%2Fb", "é ?#", "x" * 200 + "1", "x" * 200 + "2"]
    for key in keys:
        emit("page.seen", key)
    drain()
    for key in keys:
        found = api.get(f"/api/resources/page/{quote(key, safe='')}").json()
        assert [event["resourceId"] for event in found["history"]] == [key]
    assert api.get('/api/resources/pairs/["x",1]').json()["state"] == {"a": "x", "b": 1}


def test_a_flows_work_shows_on_the_resource_and_on_its_run(server, api, emit, drain):
    actions = [
        {"type": "note", "text": "Total {{data.total}}"},
        {"type": "tag", "add": ["big"]},
        *[{"type": "wake_agent", "url": f"{server.url}/api/events/echo", "bearer": "hush"}] * 2,
        {"type": "wait", "seconds": 600},
    ]
    trigger = {"type": "event", "topics": ["order.*"]}
    flow = api.post("/api/flows", json={"name": "f", "trigger": trigger, "actions": actions}).json()
    emit(resource_id="1", total=5)
    drain(server.settings)
    order = api.get("/api/resources/order/1").json()
    assert ([note["text"] for note in order["notes"]], order["tags"]) == (["Total 5"], ["big"])
    assert len(api.get("/api/events/echo").json()["echoes"]) == 2
    (run,) = api.get("/api/deliveries", params={"flowId": flow["id"]}).json()["deliveries"]
    detail = api.get(f"/api/deliveries/{run['id']}")
    assert [action["status"] for action in detail.json()["actions"]] == ["done"] * 4 + ["waiting"]
    assert "hush" not in detail.text
