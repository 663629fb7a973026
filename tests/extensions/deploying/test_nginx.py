"""A real Chromium, through the nginx configuration in examples/deploy, to the units' own commands."""

import socket
import subprocess
from contextlib import suppress

import pytest
import trustme
from playwright.sync_api import expect, sync_playwright

from tests.api.dashboard.conftest import FLAGS, PATIENCE_MS, Dashboard
from tests.support.programs import require_program
from tests.support.waiting import wait_for

# What Debian's /etc/nginx/nginx.conf does, for one process that keeps to the test's folder.
MAIN_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp;
    scgi_temp_path temp;
    include nginx.conf;
}
"""
FETCH = """async ([path, options]) => {
  const answer = await fetch(path, options);
  return [answer.status, await answer.json()];
}"""
# The stream never ends, so a proxy that buffers it would give the reader nothing.
READ_STREAM = """async (headers) => {
  const answer = await fetch("api/events/stream?since=0", { headers, signal: AbortSignal.timeout(20000) });
  let text = "";
  for await (const part of answer.body.pipeThrough(new TextDecoderStream())) {
    if ((text += part).includes("order.created")) return text;
  }
}"""


@pytest.fixture
def nginx(machine):
    folder = machine.folder
    (folder / "tls").mkdir()
    certificate = trustme.CA().issue_cert("events.localhost", "webhooks.localhost")
    certificate.cert_chain_pems[0].write_to_path(folder / "tls/fullchain.pem")
    certificate.private_key_pem.write_to_path(folder / "tls/key.pem")
    (folder / "main.conf").write_text(MAIN_CONFIGURATION)

    def is_listening():
        assert process.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", machine.ports["https"])):
            return True

    with subprocess.Popen([require_program("nginx"), "-p", folder, "-c", "main.conf"]) as process:
        try:
            wait_for(is_listening)
            yield
        finally:
            process.terminate()


@pytest.fixture
def page(nginx):
    path = require_program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=[*FLAGS, "--no-proxy-server"])
        yield browser.new_page(ignore_https_errors=True)


def test_the_dashboard_works_under_a_path_and_the_portal_on_a_host_of_its_own(machine, page, db, receiver):
    machine.start("serve", "worker", "portal")
    machine.url = f"https://events.localhost:{machine.ports['https']}/rowcast"
    token = machine.run("token", "create")
    tab = Dashboard(page, machine)

    check_the_dashboard(tab, token, db)
    check_the_api(tab, token)
    check_the_portal(tab, machine, token, db, receiver)
    assert tab.problems == []
    log = (machine.folder / "rowcast.log").read_text()
    assert "/rowcast/api/events " in log
    assert "?" not in log


def check_the_dashboard(tab, token, db):
    tab.page.goto(tab.url.removesuffix("/"))
    assert tab.page.url.startswith(tab.url)
    tab.log_in("/events", token)
    db.execute("insert into orders values ('a/b')")
    expect(tab.rows("order.created")).to_be_visible()

    (cookie,) = tab.page.context.cookies()
    assert (cookie["path"], cookie["secure"]) == ("/rowcast/api", True)
    tab.page.reload()
    expect(tab.rows("order.created")).to_be_visible()
    assert [url for url in tab.requested[1:] if not url.startswith(tab.url)] == []


def check_the_api(tab, token):
    headers = {"Authorization": f"Bearer {token}"}
    status, resource = tab.page.evaluate(FETCH, ["api/resources/order/a%2Fb", {"headers": headers}])
    assert (status, len(resource["history"])) == (200, 1)
    assert "a/b" in tab.page.evaluate(READ_STREAM, headers)

    tab.refusals.add(413)
    too_large = {"method": "POST", "headers": headers, "body": " " * 1_500_000}
    assert tab.page.evaluate(FETCH, ["api/events", too_large])[0] == 413

    headers |= {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    call = {
        "method": "POST",
        "headers": headers,
        "body": '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}',
    }
    assert tab.page.evaluate(FETCH, ["mcp", call])[1]["result"]["tools"]


def check_the_portal(tab, machine, token, db, receiver):
    db.execute("select rowcast.expose('order.placed', topic => 'order.created', fields => '{id}')")
    link = machine.run("portal-link", "--store", "default")
    assert link.startswith("https://webhooks.localhost:")
    tab.page.goto(link)
    tab.link("Add your first endpoint").click()
    tab.field("URL").fill(receiver.url)
    tab.page.get_by_role("checkbox", name="order.placed").check()
    tab.button("Add endpoint").click()
    wait_for(lambda: db.execute("select from rowcast.subscribers where is_public").rowcount)
    db.execute("insert into orders values ('2')")
    assert receiver.wait_for(1)[0].json()["type"] == "order.placed"

    tab.refusals.add(401)
    assert tab.page.evaluate(FETCH, ["api/me", {"headers": {"Authorization": f"Bearer {token}"}}])[0] == 401
