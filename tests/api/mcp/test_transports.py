import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from litestar import Litestar
from msgspec.structs import replace

from rowcast.api.rest.server import serving
from tests.support.cli import COMMAND

ACCEPT = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
HANDSHAKE = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HANDSHAKE})


def call_text(tool, arguments):
    parameters = f'{{"name":"{tool}","arguments":{arguments}}}'
    return f'{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{parameters}}}'


def post(client, message, **headers):
    return client.post("/mcp", content=message, headers=ACCEPT | headers)


@pytest.fixture
def start_stdio(server, cli):
    """Gives the process, past its handshake, and a function that sends a line and reads the answer."""
    with ExitStack() as stack:

        def start():
            environment = cli.environment | {"ROWCAST_TOKEN": server.token(), "ROWCAST_LOG_LEVEL": "debug"}
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            process = subprocess.Popen([*COMMAND, "mcp"], env=environment, cwd=cli.folder, text=True, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)

            def ask(line):
                print(line, file=process.stdin, flush=True)
                return json.loads(process.stdout.readline())

            assert ask(INITIALIZE)["result"]["serverInfo"]["name"] == "rowcast"
            print('{"jsonrpc":"2.0","method":"notifications/initialized"}', file=process.stdin)
            return process, ask

        yield start


@pytest.mark.parametrize(("transport", "mode"), [("http", "auto"), ("http", "legacy"), ("stdio", "auto")])
def test_an_agent_describes_subscribes_tests_lists_and_retries(
    server, api, db, connect, receiver, drain, transport, mode
):
    token = api.post("/api/tokens", json={"name": "helper"}).json()
    agent = connect(token["token"], transport, mode)
    db.execute("select rowcast.emit('order.placed')")
    drain()
    assert len(agent.tools()) == 30
    (topic,) = agent.call("describe_events")["topics"]

    receiver.respond = lambda request: 400
    target = {"kind": "agent", "url": receiver.url, "bearer": "wake"}
    subscription = agent.call("create_subscription", topics=[topic["type"]], target=target, retries=1)
    assert subscription["name"] == "127.0.0.1"
    assert agent.call("test_subscription", id=subscription["id"])["delivery"]["error"] == "http_400"
    (dead,) = agent.call("list_deliveries", subscriptionId=subscription["id"], status="dead")["deliveries"]
    receiver.respond = lambda request: 200
    assert agent.call("retry_delivery", id=dead["id"])["status"] == "pending"
    drain()
    assert [each["status"] for each in agent.call("list_deliveries")["deliveries"]] == ["delivered"]
    assert [(r.headers["authorization"], r.json()[0]["type"]) for r in receiver.requests] == [
        ("Bearer wake", "test.ping")
    ] * 2
    written = agent.call("list_events", type="subscription.created,test.ping")["events"]
    assert [event["actor"] for event in written] == [f"token:{token['id']}"] * 2
    server.token(store="acme")
    assert agent.refusal("list_events", storeId="acme")["field"] == "storeId"

    assert api.delete(f"/api/tokens/{token['id']}").status_code == 204
    if transport == "stdio":
        assert "revoked" in agent.refusal("list_events")["error"]
    else:
        assert post(server.client_with(token["token"]), call_text("list_events", "{}")).status_code == 401


@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_arguments_keep_every_digit_and_have_limits(api, start_stdio, transport):
    ask = start_stdio()[1] if transport == "stdio" else lambda message: post(api, message).json()

    def check(value):
        arguments = f'{{"filter":"data.n == 0.12345678901234567890123","event":{{"data":{{"n":{value}}}}}}}'
        return ask(call_text("check_filter", arguments))

    assert check("0.12345678901234567890123")["result"]["structuredContent"] == {"matches": True}
    assert check("0.12345678901234567890124")["result"]["structuredContent"] == {"matches": False}
    for value, complaint in [("NaN", "NaN"), ("1e999", "out of range"), ("[" * 64 + "]" * 64, "64 levels")]:
        assert complaint in check(value)["result"]["structuredContent"]["error"]
    assert "error" in check("[" * 5000 + "]" * 5000)
    assert "larger than 1 MB" in str(check(f'"{"x" * 2**20}"'))
    assert ask(call_text("list_webhooks", "null"))["result"]["structuredContent"] == {"webhooks": []}
    assert "describe_events" in ask(call_text("describe", "{}"))["error"]["message"]


@pytest.mark.parametrize("ending", ["end of input", signal.SIGINT])
def test_stdio_prints_nothing_but_protocol_and_ends_cleanly(start_stdio, ending):
    process, ask = start_stdio()
    assert ask(call_text("get_event", '{"id":"é"}'))["result"]["isError"]
    process.stdin.close() if ending == "end of input" else process.send_signal(ending)
    assert (process.wait(30), process.stdout.read()) == (0, "")


@pytest.mark.parametrize(("token", "complaint"), [(None, "Set ROWCAST_TOKEN"), ("rc_x", "unknown")])
def test_stdio_does_not_start_without_a_good_token(cli, token, complaint):
    result = cli("mcp", env={"ROWCAST_TOKEN": token}, status=1)
    assert complaint in result.stderr
    assert result.stdout == ""


def test_http_needs_a_token_and_keeps_no_session(server, make_server, settings):
    refused = post(server.client_with(None), INITIALIZE)
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    token = server.token()
    first, second = server.client_with(token), make_server(settings).client_with(token)
    assert "mcp-session-id" not in post(first, INITIALIZE).headers
    assert post(second, call_text("list_flows", "{}")).json()["result"]["structuredContent"] == {"flows": []}
    assert first.get("/mcp", headers=ACCEPT).status_code == 405
    assert post(first, "{").status_code == 400
    assert post(first, " " * 2**20 + INITIALIZE).status_code == 413


def test_any_host_name_works_but_no_other_sites_page(make_server, settings):
    client = make_server(replace(settings, public_url="https://events.example.com/rowcast")).client()
    assert post(client, INITIALIZE, Host="rowcast.svc:8400").status_code == 200
    assert post(client, INITIALIZE, Origin="https://events.example.com").status_code == 200
    assert post(client, INITIALIZE, Host="other.example", Origin="http://other.example").status_code == 403


def test_it_works_mounted_under_a_prefix(server, settings, connect):
    from rowcast.api import Embedded

    embedded = Embedded(settings, worker=False)
    host = Litestar([embedded.at("/events")], lifespan=[embedded.lifespan], logging_config=None)
    # What `serving` ends long polls through.
    host.state.runtime = server.runtime
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(serving(host, listener)),
    ):
        agent = connect(url=f"http://127.0.0.1:{listener.getsockname()[1]}/events/mcp")
        assert agent.call("list_subscriptions") == {"subscriptions": []}


def test_making_the_app_or_showing_help_does_not_import_the_sdk():
    program = """
import sys
import rowcast.api.cli.commands.mcp
from rowcast.api.rest import create_app
from rowcast.core.settings import Settings
create_app(Settings())
assert "mcp" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
