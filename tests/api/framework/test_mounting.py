import re
import socket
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
