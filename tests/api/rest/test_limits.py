import json
import resource
import socket
import tempfile
from contextlib import ExitStack, suppress

import httpx
import psutil
import pytest
from msgspec.structs import replace

from rowcast.api.rest import connections
from rowcast.api.rest import server as http_server
from tests.api.operations.operator.aged_log import add_events
from tests.support.waiting import wait_for

MB = 1024 * 1024
COSTLY_FILTER = " or ".join(f"{n} in data.a" for n in range(1, 60))


@pytest.fixture
def large_log(db):
    """The ids of 300 events of 30 KB."""
    ids = add_events(db, 1, 300)
    db.execute("update rowcast.event_log set data = json_build_object('text', repeat('x', 30000))::text")
    db.execute("update rowcast.event_types set last_event_id = %s", [ids[-1]])
    return ids


def connect(url):
    connection = socket.socket()
    connection.settimeout(60)
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", httpx.URL(url).port))
    return connection


def ask_without_reading(stack, url, token, path):
    """Returns once the answer has begun."""
    connection = stack.enter_context(connect(url))
    connection.sendall(f"GET {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n\r\n".encode())
    assert connection.recv(12) == b"HTTP/1.1 200"
    return connection


def read_to_end(connection):
    received = b""
    with suppress(ConnectionResetError):
        while chunk := connection.recv(MB):
            received += chunk
    return received


def request_of_size(size, connection="close"):
    start = f"GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: {connection}\r\nX-Padding: ".encode()
    return start.ljust(size - 4, b"x") + b"\r\n\r\n"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can cap another process.")
def test_every_limit_holds_in_a_process_with_little_memory_and_time(cli, large_log):
    token = cli("token", "create").stdout.strip()
    serve = cli.start("serve", "--no-worker", "--port", 0, env={"ROWCAST_MAX_STREAMS": "40"})
    url = serve.wait_for_output(r'Serving on ([^"]+)')[1]
    process = psutil.Process(serve.process.pid)
    with ExitStack() as stack:
        api = stack.enter_context(
            httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60)
        )
        assert api.get("/api/events?limit=1000").status_code == 200
        before = process.memory_info()
        usual_limits = process.rlimit(resource.RLIMIT_DATA)
        process.rlimit(resource.RLIMIT_DATA, (before.data + 90 * MB, usual_limits[1]))
        process.rlimit(resource.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + 15,) * 2)

        with connect(url) as connection:
            with suppress(ConnectionError):
                connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Padding: ")
                for _ in range(100):
                    connection.sendall(b"x" * MB)
            assert connection.recv(12) == b"HTTP/1.1 431"

        for _ in range(40):
            ask_without_reading(stack, url, token, "/api/events/stream?since=0")
            ask_without_reading(stack, url, token, "/api/events?limit=1000")
        assert api.get("/api/events/stream").status_code == 429
        assert process.memory_info().rss - before.rss < 80 * MB

        check = {"filter": COSTLY_FILTER, "event": {"data": {"a": [0] * 500_000}}}
        answer = api.post("/api/filters/check", content=json.dumps(check, separators=",:"))
        assert answer.json() == {"matches": False, "truncated": True}
    # asyncio starts a thread as it ends, and the cap would count all 8 MB that are reserved for its stack.
    process.rlimit(resource.RLIMIT_DATA, usual_limits)
    assert serve.stop() == 0


def test_headers_may_take_64_kb_and_no_more(server):
    def answer_to(*requests):
        with connect(server.url) as connection:
            connection.sendall(b"".join(requests))
            return read_to_end(connection)

    assert answer_to(request_of_size(65536)).startswith(b"HTTP/1.1 200")
    head, _, body = answer_to(request_of_size(65537)).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 431")
    assert "64 KB" in json.loads(body)["error"]
    # The limit is for each request, not for the connection.
    assert answer_to(request_of_size(40000, "keep-alive"), request_of_size(40000)).count(b"HTTP/1.1 200") == 2
    assert answer_to(b"nonsense\r\n\r\n").startswith(b"HTTP/1.1 400")

    client = server.client()
    assert client.get("/api/me").status_code == 200
    assert client.get("/api/me", headers={"X-Padding": "x" * 70000}).status_code == 431
    assert client.get("/api/me").status_code == 200


def test_a_chunked_bodys_trailers_are_limited_too(server):
    head = f"POST /api/tokens HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {server.token()}\r\n"
    with connect(server.url) as connection:
        with suppress(ConnectionError):
            connection.sendall(f"{head}Transfer-Encoding: chunked\r\n\r\n0\r\nX: ".encode() + b"x" * 70000)
        assert read_to_end(connection) == b""


def test_a_store_has_a_limit_of_open_streams(make_server, settings):
    server = make_server(replace(settings, max_streams=2))
    api, token = server.client(), server.token()
    with ExitStack() as stack:
        assert api.get("/api/events/stream?since=x").status_code == 400
        first, _ = (ask_without_reading(stack, server.url, token, "/api/events/stream") for _ in range(2))
        refused = api.get("/api/events/stream")
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "2")
        assert "ROWCAST_MAX_STREAMS" in refused.json()["error"]
        assert api.get("/api/v1/events/topics/news/events?timeout=1").status_code == 200
        ask_without_reading(stack, server.url, server.token(store="acme"), "/api/events/stream")
        first.close()
        wait_for(lambda: server.runtime.open_streams["default"] == 1)
        ask_without_reading(stack, server.url, token, "/api/events/stream")


def test_a_client_that_does_not_read_is_dropped(server, large_log, monkeypatch):
    monkeypatch.setattr(connections, "UNREAD_SECONDS", 0.2)
    files = []
    make_file = tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: files.append(make_file()) or files[-1])
    with ExitStack() as stack:
        stream = ask_without_reading(stack, server.url, server.token(), "/api/events/stream?since=0")
        page = ask_without_reading(stack, server.url, server.token(), "/api/events?limit=1000")
        wait_for(lambda: files[0].closed and not server.runtime.open_streams["default"])
        assert len(read_to_end(stream)) < MB
        assert len(read_to_end(page)) < MB


@pytest.mark.parametrize(("start", "cursor"), [({}, "before"), ({"since": "0"}, "since")])
def test_pages_stop_at_4_mb_and_their_cursors_skip_nothing(api, large_log, start, cursor):
    pages, query = [], start
    while len(pages) < 3:
        answer = api.get("/api/events", params={"limit": 1000, **query})
        assert int(answer.headers["content-length"]) == len(answer.content) <= 4_000_000
        assert (answer.headers["content-type"], answer.headers["cache-control"]) == (
            "application/json",
            "no-store",
        )
        pages.append([event["id"] for event in answer.json()["events"]])
        query = {cursor: answer.json()["nextCursor"]}
    assert len(pages[0]) > 125
    assert [id for page in pages for id in page] == (large_log if start else large_log[::-1])


def test_a_stream_of_large_events_skips_nothing(api, large_log):
    with api.stream("GET", "/api/events/stream?since=0") as answer:
        ids = (line.removeprefix("id: ") for line in answer.iter_lines() if line.startswith("id: "))
        assert [next(ids) for _ in large_log] == large_log


def test_a_large_answer_is_sent_even_with_no_folder_for_temporary_files(
    api, large_log, monkeypatch, tmp_path
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert len(api.get("/api/events?limit=100").json()["events"]) == 100


def test_a_filter_check_sees_its_event_as_it_would_be_recorded(api):
    def check(filter, **event):
        return api.post("/api/filters/check", json={"filter": filter, "event": event}).json()

    numbers = list(range(50_000))
    assert check("99 in data.a", data={"a": numbers[:100]}) == {"matches": True}
    assert check("1 in previous.a", previous={"a": numbers}) == {"matches": True, "truncated": True}
    assert check("49999 in data.a", data={"a": numbers}) == {"matches": False, "truncated": True}
    assert check('changed contains "c1599"', changed=[f"c{n}" for n in range(1600)]) == {"matches": True}
    for name in ("data", "previous", "changed", "actor", "type", "resource"):
        assert check(f"1 in {name}", **{name: numbers})["field"] == f"event.{name}"


def test_an_idle_connection_outlasts_a_load_balancers(make_server, settings, monkeypatch):
    assert http_server.KEEP_ALIVE_SECONDS > 600
    monkeypatch.setattr(http_server, "KEEP_ALIVE_SECONDS", 0)
    with connect(make_server(settings).url) as connection:
        connection.sendall(request_of_size(100, "keep-alive"))
        assert connection.recv(12) == b"HTTP/1.1 200"
        # Shorter than uvicorn's default of five seconds, so this passes only if the constant is what counts.
        connection.settimeout(4)
        assert read_to_end(connection).endswith(b"}")
