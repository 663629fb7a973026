"""Searching events and stores by what people type."""


def test_a_search_looks_in_values_and_takes_numbers_whole(api, server, emit, drain):
    emit(resource_id="1042", email="Ada@Example.com", lines=[{"note": 'a "big" Straße'}])
    emit(resource_id="10420", number="ORD-0077", at="2025-01-01T10:42:00Z", total=3.42, name="O'Neil")
    emit(resource_id="x", token="0e3b42aa-1111-4222-8333-444444444444", note="big red box", size=42)
    emit(resource_id="y", note="2025-03-04 12:00 José called about 7788", invoice="2025-01-0931")
    emit(resource_id="theirs", store="other", email="ada@example.com")
    drain()

    def found(text, **more):
        answer = api.get("/api/events", params={"search": text, "since": "0", **more}).raise_for_status()
        return [event["resourceId"] for event in answer.json()["events"]]

    wanted = {
        "1042": ["1042"],
        "#1042": ["1042"],
        "77": ["10420"],
        "42": ["x"],
        "3.42": ["10420"],
        "2025-01-01": ["10420"],
        "ADA@example.com": ["1042"],
        "<ada@example.com>,": ["1042"],
        "mailto:ada@example.com": ["1042"],
        "(1042).": ["1042"],
        "#ORD-0077": ["10420"],
        '"box."': [],
        "?": [],
        "7788": ["y"],
        "12": [],
        "931": ["y"],
        "jose\u0301": ["y"],
        "o\u2019neil": ["10420"],
        "\u201cred box\u201d": ["x"],
        "strasse": ["1042"],
        "o'neil": ["10420"],
        "big": ["1042", "x"],
        "'big'": ["1042", "x"],
        "box big": ["x"],
        '"big box"': [],
        '"red box': ["x"],
        "0e3b42aa-1111": ["x"],
        "email": [],
        ".*": [],
        " ": ["1042", "10420", "x", "y"],
    }
    assert {text: found(text) for text in wanted} == wanted
    assert found("big", filter="data.size == 42") == ["x"]
    for client, more in (api, {"public": True}), (server.portal(), {}):
        assert client.get("/api/events", params={"search": "ada", **more}).json()["field"] == "search"


def test_stores_are_searched_by_id_and_name_within_the_callers_reach(server, db):
    db.execute(
        "insert into rowcast.stores (id, name) values ('b', 'Zed'), ('ab', 'Éclair'), ('c', '50% Bar')"
    )

    def found(client, **query):
        return [store["id"] for store in client.get("/api/stores", params=query).json()["stores"]]

    operator = server.client(operator=True)
    assert found(operator) == ["ab", "b", "c", "default"]
    assert found(operator, search="b") == ["b", "ab", "c"]
    assert found(operator, search="b", limit=1) == ["b"]
    assert found(operator, search="%") == ["c"]
    assert found(operator, search="ZED") == ["b"]
    assert found(server.client(store="c"), search="b") == ["c"]
    assert found(server.client(store="c"), search="zed") == []
