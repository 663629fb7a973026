import re
import socket
import subprocess
import sys
import threading

import httpx
import pytest
import uvicorn
from litestar import Litestar, get
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route

from rowcast.api import Client, Embedded, NotFound
from tests.support.waiting import wait_for

PREFIX = "/admin/events"


def litestar_host(rowcast):
    @get("/hello")
    async def hello() -> str:
        return "host"

    return Litestar([hello, rowcast.at(PREFIX)], lifespan=[rowcast.lifespan], logging_config=None)


def starlette_host(rowcast):
    hello = Route("/hello", lambda request: PlainTextResponse("host"))
    return Starlette(routes=[hello, Mount(PREFIX, rowcast)], lifespan=rowcast.lifespan)


@pytest.mark.parametrize("make_host", [litestar_host, starlette_host])
def test_the_api_and_a_worker_run_inside_a_host_under_a_prefix(make_host, app, settings, server):
    threads = []

    @app.on("tick.counted")
    async def note(event):
        threads.append(threading.current_thread())

    host = uvicorn.Server(
        uvicorn.Config(make_host(Embedded(settings, app=app)), log_config=None, lifespan="on")
    )
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=host.run, args=([listener],), daemon=True)
        thread.start()
        try:
            wait_for(lambda: host.started)
            with Client(url + PREFIX, server.token(), trust_env=False) as client:
                event = client.emit("tick.counted", {"n": 1})
                assert list(client.events("tick.*")) == [event] == [next(client.follow("tick.*", since="0"))]
                with pytest.raises(NotFound, match="no such route"):
                    client.request("GET", "/api/nothing")
            assert wait_for(lambda: threads) == [thread]
            with httpx.Client(base_url=url, trust_env=False, follow_redirects=True) as http:
                assert http.get("/hello").text == "host"
                assert http.get("/api/events").status_code == 404
                assert http.get(f"{PREFIX}/api/events").status_code == 401
                for address in (PREFIX, f"{PREFIX}/"):
                    page = http.get(address)
                    script = page.url.join(re.search(r'<script[^>]* src="([^"]+)"', page.text)[1])
                    assert "javascript" in http.get(script).headers["content-type"]
        finally:
            host.should_exit = True
            thread.join(60)
    assert not thread.is_alive()


GLOBALS_PROGRAM = """
import asyncio, gc, logging, resource, signal, sys
from rowcast.api import App, Embedded, Settings

def process_state():
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    root = logging.getLogger()
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    return gc.get_threshold(), limits, handlers, root.level, root.handlers[:]

async def host():
    app, is_working = App(), asyncio.Event()

    @app.on("tick.sent")
    async def note(event):
        is_working.set()

    before = process_state()
    async with Embedded(Settings(database_url=sys.argv[1]), app=app).lifespan():
        print("started", flush=True)
        await asyncio.wait_for(is_working.wait(), 60)
        assert process_state() == before, (process_state(), before)

resource.setrlimit(resource.RLIMIT_NOFILE, (512, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
asyncio.run(host())
"""


def test_it_changes_nothing_global_in_its_host(database_url, db):
    with subprocess.Popen(
        [sys.executable, "-c", GLOBALS_PROGRAM, database_url], stdout=subprocess.PIPE
    ) as host:
        assert host.stdout.readline() == b"started\n"
        db.execute("select rowcast.emit('tick.sent')")
    assert host.returncode == 0
