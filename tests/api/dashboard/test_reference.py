"""The API reference's examples, copied from the page into a shell."""

import os
import re
import subprocess

from playwright.sync_api import expect

from tests.adapters.targets.flow.making import make_flow, note
from tests.support.programs import require_program


def test_every_example_works_as_shown(
    dashboard, server, api, worker, subscribe, receiver, wait_for_deliveries
):
    page = dashboard.page
    require_program("curl")
    dashboard.log_in("/reference")
    expect(page.locator(".lead")).to_contain_text(server.url)
    page.evaluate("document.querySelectorAll('details.row').forEach((row) => (row.open = true))")
    count = sum(map(len, api.get("/schema").json()["paths"].values()))
    expect(page.locator(".example pre")).to_have_count(count)
    examples = page.locator(".example pre").all_text_contents()
    # No name of a class, such as NewTarget, and no snake_case one.
    types = " ".join(page.locator(".fields code.muted, .fields summary").all_text_contents())
    assert "array of object" in types
    assert re.findall(r"\b[A-Z]\w+", re.sub(r'Fields|"[^"]*"', "", types)) == []
    page.goto("about:blank")

    receiver.respond = lambda _: 500
    subscription, v1_webhook = (subscribe(receiver.url, retries=1)["id"] for _ in range(2))
    event = api.post("/api/events", json={"type": "order.placed", "resourceId": "42"}).json()
    wait_for_deliveries(2, "failed")
    worker_made = api.get("/api/deliveries", params={"subscriptionId": v1_webhook}).json()["deliveries"]
    server.token(store="spare")
    variables = {
        "PATH": os.environ["PATH"],
        "ROWCAST_TOKEN": server.token(operator=True),
        "DELIVERY_ID": worker_made[0]["id"],
        "EVENT_ID": event["id"],
        "FLOW_ID": make_flow(api, note())["id"],
        "REPLAY_ID": api.post(
            f"/api/subscriptions/{subscription}/replay", json={"since": event["id"]}
        ).json()["id"],
        "STORE_ID": "spare",
        "SUBSCRIPTION_ID": subscription,
        "TOKEN_ID": api.post("/api/tokens", json={}).json()["id"],
        "WEBHOOK_ID": f"wh_{v1_webhook}",
    }

    def run(example):
        # A stream never ends, so only its start is waited for.
        seconds = 1 if " -N " in example else 20
        curl = f'curl() {{ command curl -s -m {seconds} -w "\\n%{{http_code}}" "$@"; }}\n'
        shell = subprocess.run(["sh", "-uc", curl + example], env=variables, capture_output=True, text=True)
        return shell.stdout + shell.stderr

    def turn(example):
        return "-X DELETE" in example, "/retry" in example or "/replay" in example

    later = [each for each in examples if "example.com" in each or "-X DELETE" in each]
    answers = {each: run(each) for each in sorted(examples, key=turn) if each not in later}
    # With no worker, nothing can be sent to the receiver that the examples name.
    worker.stop()
    answers |= {each: run(each) for each in sorted(later, key=turn)}
    assert {example: answer for example, answer in answers.items() if not re.search(r"\n20\d$", answer)} == {}
