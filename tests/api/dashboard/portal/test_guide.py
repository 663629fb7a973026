"""Follows docs/customers.md, command by command, on free ports."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.cli import Background
from tests.support.programs import require_program
from tests.support.waiting import wait_for

GUIDE = Path(__file__).parents[4] / "docs" / "customers.md"
PORTS = re.compile(r"\b(8000|840[012])\b")


@pytest.fixture
def ports():
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(4)]
        return dict(
            zip(
                ("8000", "8400", "8401", "8402"),
                (str(each.getsockname()[1]) for each in sockets),
                strict=True,
            )
        )


@pytest.fixture
def terminal(tmp_path, database_url):
    """`terminal(commands)` starts them in a shell of their own."""
    folders = [Path(sys.executable).parent, Path(require_program("psql")).parent, os.environ["PATH"]]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ROWCAST_")}
    environment |= {"PATH": os.pathsep.join(map(str, folders)), "ROWCAST_DATABASE_URL": database_url}
    started = []

    def start(commands):
        log = tmp_path / f"terminal-{len(started)}.log"
        with log.open("wb") as file:
            options = {"cwd": tmp_path, "env": environment, "stdout": file, "stderr": file}
            started.append(subprocess.Popen(["bash", "-ec", commands], start_new_session=True, **options))
        return Background(started[-1], log)

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def test_the_guide_leads_from_a_schema_to_an_embedded_portal(portal, terminal, ports, tmp_path):
    text = GUIDE.read_text().replace("rowcast serve\n", "rowcast serve --port 8400\n")
    text = text.replace("rowcast listen --json\n", "rowcast listen --json --port 8401\n")
    blocks = re.findall(r"(?ms)^```\w+\n(.*?)^```", PORTS.sub(lambda port: ports[port[0]], text))
    schema, track, expose, serve, listen, link, sell, account, run_account, portal_only = blocks

    def run(commands):
        shell = terminal(commands)
        assert shell.process.wait(60) == 0, shell.output
        return shell.output

    for commands in (schema, track, expose):
        run(commands)
    serving, listening = terminal(serve), terminal(listen)
    serving.wait_for_output("Serving on")
    listening.wait_for_output("Listening on")
    portal.page.goto(re.search(r"http\S+", run(link))[0].replace(":8400/", f":{ports['8400']}/"))
    portal.link("Add your first endpoint").click()
    portal.field("URL").fill(f"http://127.0.0.1:{ports['8401']}")
    portal.page.get_by_label("All events").check()
    portal.button("Add endpoint").click()
    portal.expect_title("127.0.0.1")
    run(sell)

    def received():
        bodies = [json.loads(line) for line in re.findall(r"(?m)^\{.*\}$", listening.output)]
        return len(bodies) > 1 and {body["type"]: body["data"]["object"] for body in bodies}

    order = {"number": "H-42", "total": 54.5}
    assert wait_for(received) == {
        "order.placed": order | {"status": "open"},
        "order.paid": order | {"status": "paid", "lines": [{"sku": "BEANS", "quantity": 2}]},
    }

    (tmp_path / "account.py").write_text(account)
    terminal(run_account).wait_for_output("Uvicorn running")
    portal.page.goto(f"http://localhost:{ports['8000']}")
    frame = portal.page.frame_locator("iframe")
    frame.get_by_role("link", name="Deliveries").click()
    expect(frame.locator("summary", has_text="Delivered")).to_have_count(2)
    portal.page.close()
    portal.problems = [each for each in portal.problems if "favicon.ico" not in each]

    terminal(portal_only).wait_for_output("Serving")
    with httpx.Client(
        base_url=f"http://127.0.0.1:{ports['8402']}", trust_env=False, verify=False
    ) as internet:
        assert [internet.get(path).status_code for path in ("/portal", "/")] == [200, 404]
