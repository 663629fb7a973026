import os
import re
import signal
import socket
import subprocess
import threading

import httpx
import pytest

from rowcast.api import verify
from tests.support.waiting import wait_for

APP = """
from rowcast.api import App

app = App()

@app.on("order.created")
def announce(event):
    print(f"handled {event.resource_id}", flush=True)
"""


@pytest.fixture
def app(tmp_path):
    (tmp_path / "events.py").write_text(APP)
    return "events:app"


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def children_of(worker):
    return [int(pid) for pid in re.findall(r'process started","pid":(\d+)', worker.output)]


def test_serve_answers_and_delivers_and_logs_no_urls(cli, db, subscribe, receiver, app):
    secret = subscribe(f"{receiver.url}?key=hunter2")
    serve = cli.start("serve", "--port", 0, "--app", app, env={"ROWCAST_LOG_LEVEL": "debug"})
    url = serve.wait_for_output(r'Serving on ([^"]+)')[1]
    assert httpx.get(f"{url}/api/me?filter=hunter2").status_code == 401
    serve.wait_for_output("Worker ready")
    db.execute("insert into orders values (1, 'hunter2')")
    serve.wait_for_output("handled 1")
    (request,) = receiver.wait_for(1)
    assert verify(request.body, request.headers, secret)["subject"] == "order/1"
    assert serve.stop(signal.SIGINT) == 0
    assert "hunter2" not in serve.output


def test_serve_can_take_another_host_and_leave_sending_to_others(cli, db, subscribe, receiver):
    subscribe(receiver.url)
    serve = cli.start("serve", "--host", "127.0.0.2", "--port", 0, "--no-worker")
    url = serve.wait_for_output(r'Serving on ([^"]+)')[1]
    assert httpx.URL(url).host == "127.0.0.2"
    db.execute("insert into orders values (1)")
    assert httpx.get(f"{url}/readyz").status_code == 200
    assert serve.stop() == 0
    assert "Worker ready" not in serve.output
    assert receiver.requests == []
    cli("drain")
    assert len(receiver.requests) == 1


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        message = cli("serve", "--port", port, status=1).stderr
    assert message == f"Error: Port {port} on 127.0.0.1 is in use. Choose another with --port.\n"


@pytest.mark.parametrize("signals", [1, 2])
def test_one_signal_lets_a_delivery_finish_and_a_second_does_not_wait(
    cli, db, subscribe, make_receiver, signals
):
    release = threading.Event()
    receiver = make_receiver(lambda request: release.wait(60) and 200)
    subscribe(receiver.url)
    db.execute("insert into orders values (1)")
    worker = cli.start("worker")
    receiver.wait_for(1)
    worker.process.terminate()
    worker.wait_for_output("Stopping")
    if signals == 1:
        release.set()
        assert worker.process.wait(30) == 0
    else:
        assert worker.stop() == 1
        release.set()
    outcome = db.execute("select status, error from rowcast.deliveries").fetchone()
    assert outcome == ("delivered" if signals == 1 else "pending", None)
    assert "Traceback" not in worker.output


def test_worker_processes_are_restarted_and_end_with_their_parent(cli, db, orders, app):
    worker = cli.start("worker", "--processes", 2, "--app", app)
    wait_for(lambda: worker.output.count("Worker ready") == 2)
    os.kill(children_of(worker)[0], signal.SIGKILL)
    wait_for(lambda: worker.output.count("Worker ready") == 3)
    db.execute("insert into orders values (1)")
    worker.wait_for_output("handled 1")
    assert [is_alive(pid) for pid in children_of(worker)] == [False, True, True]

    worker.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, children_of(worker))))


def test_a_stopped_parent_waits_for_its_processes(cli):
    worker = cli.start("worker", "--processes", 2)
    wait_for(lambda: len(children_of(worker)) == 2)
    assert worker.stop() == 0
    assert not any(map(is_alive, children_of(worker)))


def test_behind_a_transaction_pooler_it_says_what_to_set_and_then_works(
    pgbouncer, cli, db, database_url, subscribe, receiver
):
    subscribe(receiver.url)
    pooled = {"ROWCAST_DATABASE_URL": pgbouncer(database_url)}
    assert "set ROWCAST_LISTEN_URL" in cli("worker", env=pooled, status=1).stderr

    cli("migrate", env=pooled)
    worker = cli.start("worker", env=pooled | {"ROWCAST_LISTEN_URL": database_url})
    worker.wait_for_output("Worker ready")
    db.execute("insert into orders select generate_series(1, 50)")
    assert len({request.json()["subject"] for request in receiver.wait_for(50)}) == 50


def test_drain_delivers_what_is_due_and_exits_also_through_a_session_pooler(
    pgbouncer, cli, db, database_url, subscribe, receiver, app
):
    subscribe(receiver.url)
    cli("drain", "--app", app)
    db.execute("insert into orders select generate_series(1, 3)")
    drained = cli("drain", "--database-url", pgbouncer(database_url, "session"), env={"ROWCAST_APP": app})
    assert drained.stdout.count("handled") == 3
    assert len(receiver.requests) == 3


def test_workers_take_their_url_from_a_file_and_serve_only_probes(cli, db, database_url, tmp_path):
    (tmp_path / "url").write_text(f"{database_url}\n")
    variables = {"ROWCAST_DATABASE_URL": None, "ROWCAST_DATABASE_URL_FILE": "url"}
    options = ["--health-host", "127.0.0.1", "--health-port"]
    worker = cli.start("worker", "--processes", 2, *options, 0, env=variables)
    url = worker.wait_for_output(r'/readyz on ([^"]+)')[1]
    worker.wait_for_output(r"(?s)Worker ready.*Worker ready")
    statuses = [httpx.get(url + path).status_code for path in ("/healthz", "/readyz", "/api/me", "/")]
    assert statuses == [200, 200, 404, 404]
    assert "with --health-port" in cli("worker", *options, httpx.URL(url).port, status=1).stderr
    db.execute("delete from rowcast.migrations")
    assert [httpx.get(url + path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    assert worker.stop() == 0


@pytest.mark.parametrize(("command", "variable"), [("mcp", "ROWCAST_TOKEN"), ("listen", "ROWCAST_SECRET")])
def test_a_commands_own_secret_can_be_in_a_file(cli, tmp_path, command, variable):
    (tmp_path / "secret").write_text("whsec_!\n")
    refusal = cli(command, env={f"{variable}_FILE": "secret"}, status=1).stderr
    assert {"mcp": "token is unknown", "listen": "whsec_"}[command] in refusal
