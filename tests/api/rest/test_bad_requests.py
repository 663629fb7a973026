import socket

from rowcast.api.operations.access import stores


def event(data):
    return b'{"type": "a.b", "data": %b}' % data


def nested(levels):
    return b'{"a":' * levels + b"1" + b"}" * levels


def test_a_bad_body_is_refused_with_its_field(api, db):
    for field, body in [
        ("colour", b'{"type": "a.b", "colour": 1}'),
        ("type", b"{}"),
        ("type", b""),
        ("type", b'{"type": 1}'),
        ("data", event(b"[]")),
        ("data.a[1]", event(rb'{"a": [1, "\u0000"]}')),
        ("data", event(rb'{"\u0000": 1}')),
        ("data.a", event(rb'{"a": "\ud800"}')),
        ("data", event(rb'{"\udc00": 1}')),
        ("data.a", event(b'{"a": 1e999}')),
        ("data.a", event(b'{"a": 1e-99999}')),
        ("data.a", event(b'{"a": 1e99999999999999999999}')),
        ("data.a", event(b'{"a": %b}' % (b"9" * 200_000))),
        ("data.a", event(b'{"a": NaN}')),
        ("data", event(nested(64))),
        ("storeId", b'{"type": "a.b", "storeId": 1}'),
        (None, event(nested(100_000))),
        (None, b"[" * 500_000),
        (None, b"[]"),
        (None, b"{'type': 'a.b'}"),
        (None, event(b'{"a": "\xff"}')),
        (None, '{"type": "a.b"}'.encode("utf-16")),
    ]:
        answer = api.post("/api/events", content=body)
        assert (answer.status_code, answer.json().get("field")) == (400, field), body[:60]
    assert db.execute("select from rowcast.inbox").rowcount == 0


def test_a_body_at_the_limits_is_taken(api):
    for body in b'{"event": %b}' % nested(63).replace(b'"a"', b'"data"'), b'\xef\xbb\xbf{"event": {}}\r\n':
        assert api.post("/api/filters/check", content=body).json() == {"matches": True}
    assert api.post("/api/filters/check", content=b'{"event": {}}'.ljust(2**20)).status_code == 200


def test_a_large_body_is_refused_before_it_is_sent(server, api):
    with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30) as connection:
        head = f"POST /api/events HTTP/1.1\r\nHost: x\r\nAuthorization: {api.headers['authorization']}\r\n"
        connection.sendall(f"{head}Content-Length: {2**20 + 1}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    chunked = api.post("/api/events", content=iter([b" " * 2**20, b"{}"]))
    assert (chunked.status_code, chunked.json()) == (413, {"error": "The body is larger than 1 MB."})


def test_a_bad_query_is_refused_with_its_field(api):
    for field, path in [
        ("limit", "/api/events?limit=1001"),
        ("limit", "/api/deliveries?limit=201"),
        ("limit", "/api/events?limit=0"),
        ("limit", "/api/events?limit=ten"),
        ("limit", "/api/events?limit=1&limit=2"),
        ("since", "/api/events?since=yesterday"),
        ("before", "/api/deliveries?before=1"),
        ("type", "/api/events?type=ord*.created"),
        ("filter", "/api/events/stream?filter=a"),
        ("status", "/api/deliveries?status=lost"),
        ("resource", "/api/events?resource=%00"),
        ("resource", "/api/events?resource=%ED%A0%80"),
        ("resource_id", "/api/events?resource_id=1"),
        ("id", "/api/events/%00"),
    ]:
        answer = api.get(path)
        assert (answer.status_code, answer.json().get("field")) == (400, field), path
    assert api.post("/api/tokens?storeId=default").json()["field"] == "storeId"


def test_the_word_null_in_a_query_is_text(api, emit, drain):
    emit(resource_id="1")
    drain()
    assert api.get("/api/events?resourceId=null").json()["events"] == []
    assert api.get("/api/events?since=null").status_code == 400


def test_every_failure_has_the_one_shape_and_leaks_nothing(api, monkeypatch, caplog):
    monkeypatch.setitem(stores.QUERIES, "select", b"select ('hu' || 'sh' || %(id)s)::int")
    for status, answer in (
        (404, api.get("/api/x")),
        (405, api.put("/api/events")),
        (500, api.get("/api/stores")),
    ):
        assert (answer.status_code, set(answer.json())) == (status, {"error"})
    assert "InvalidTextRepresentation" in caplog.text
    assert "hush" not in caplog.text + answer.text


def test_an_error_says_what_would_have_been_right(api):
    assert (
        api.get("/api/deliveries?status=lost")
        .json()["error"]
        .endswith("dead, delivered, failed, pending, unresolved.")
    )
    assert "events:read" in api.post("/api/tokens", json={"scopes": ["all"]}).json()["error"]
    wrong = api.patch("/api/subscriptions/x", json={"target": {"uri": ""}}).json()
    assert wrong["error"] == (
        "target.uri is not a known field. The fields are: url, kind, secret, bearer, connection, topic, "
        "maxLength, oauth2, clientCertificate, caCertificate."
    )
