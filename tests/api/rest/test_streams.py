import json
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from msgspec.structs import replace

from rowcast.adapters.postgres import log_watcher
from rowcast.api.operations.log import events
from tests.support.waiting import wait_for


def open_stream(stack, client, **options):
    """Gives the lines after the opening ping, and that ping's cursor if it has one."""
    answer = stack.enter_context(client.stream("GET", "/api/events/stream", **options))
    assert answer.headers["content-type"].startswith("text/event-stream")
    lines = answer.iter_lines()
    assert next(lines) == ": ping"
    return lines, next(lines).removeprefix("id: ")


def received(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def test_a_stream_starts_now_selects_and_resumes(api, emit, drain, monkeypatch):
    # So that only a notification can wake the stream in time.
    monkeypatch.setattr(log_watcher, "POLL_SECONDS", 600)
    monkeypatch.setattr(events, "QUIET_SECONDS", 600)
    emit(n=0)
    drain()
    with ExitStack() as stack:
        lines, start = open_stream(stack, api, params={"type": "order.*", "filter": "data.n != 2"})
        for type, n in ("page.seen", 1), ("order.placed", 2), ("order.placed", 3):
            emit(type, n=n)
        drain()
        assert next(received(lines))["data"] == {"n": 3}
        lines, again = open_stream(stack, api, params={"since": 0}, headers={"Last-Event-ID": start})
        assert again == ""
        assert next(received(lines))["data"] == {"n": 1}
    assert api.get("/api/events/stream", headers={"Last-Event-ID": "x"}).json()["field"] == "Last-Event-ID"


def test_a_quiet_stream_pings_until_its_token_is_revoked(api, monkeypatch):
    monkeypatch.setattr(events, "QUIET_SECONDS", 0.05)
    with ExitStack() as stack:
        lines, _ = open_stream(stack, api)
        assert ": ping" in lines
        api.delete(f"/api/tokens/{api.get('/api/me').json()['tokenId']}")
        assert list(received(lines)) == []


def test_a_revoked_token_gets_no_further_event(api, emit, drain):
    with ExitStack() as stack:
        lines, _ = open_stream(stack, api)
        api.delete(f"/api/tokens/{api.get('/api/me').json()['tokenId']}")
        emit()
        drain()
        assert list(received(lines)) == []


def test_streams_hold_no_connection_and_do_not_block_shutdown(make_server, settings, emit, drain):
    server = make_server(replace(settings, pool_size=2))
    api = server.client()
    with ExitStack() as abandoned:
        for _ in range(20):
            open_stream(abandoned, api)
    with ExitStack() as stack, ThreadPoolExecutor(1) as pool:
        streams = [received(open_stream(stack, api)[0]) for _ in range(20)]
        emit(n=1)
        drain()
        assert [next(stream)["data"] for stream in streams] == [{"n": 1}] * 20
        wait_for(
            lambda: (stats := server.runtime.database.get_stats())["pool_available"] == stats["pool_size"]
        )
        stopping = pool.submit(server.stop_serving)
        # A stream that was cut off, rather than ended, would raise here.
        assert [list(stream) for stream in streams] == [[]] * 20
        stopping.result()


def test_a_stream_outlives_dropped_connections(api, db, emit, drain):
    others = "from pg_stat_activity where datname = current_database() and application_name = 'rowcast'"
    with ExitStack() as stack:
        lines, _ = open_stream(stack, api)
        wait_for(lambda: db.execute(f"select {others} and query ~ 'group by store_id, bus_topic'").rowcount)
        db.execute(f"select pg_terminate_backend(pid, 5000) {others}")
        emit(n=1)
        drain()
        assert next(received(lines))["data"] == {"n": 1}


def test_a_server_may_open_as_many_sockets_as_the_system_allows(make_server, settings):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, most))
    make_server(settings)
    assert resource.getrlimit(resource.RLIMIT_NOFILE) == (most, most)
