"""Runs every example that the two guides return, with only its URLs pointed at a local receiver."""

import json
import re

import pytest
from jsonschema import validate
from msgspec.structs import replace

from tests.adapters.targets.flow.mail_servers import MailServer
from tests.adapters.targets.flow.making import end_waits
from tests.support.waiting import wait_for


@pytest.fixture
def mail_server():
    server = MailServer()
    yield server
    server.stop()


@pytest.fixture
def settings(settings, mail_server):
    return replace(settings, smtp_url=f"smtp://127.0.0.1:{mail_server.port}", email_from="shop@example.com")


def local(example, receiver):
    return json.loads(re.sub(r'https?://[^"]+', receiver.url, json.dumps(example)))


def keys_of(envelope):
    return {name: set(value) if isinstance(value, dict) else None for name, value in envelope.items()}


def test_the_examples_of_describe_events(agent, db, receiver, drain):
    guide = agent.call("describe_events")
    example = local(guide["exampleSubscription"], receiver)
    validate(example, agent.tools()["create_subscription"].input_schema)
    for envelope in guide["envelopes"]:
        target = example["target"] | {"url": f"{receiver.url}/{envelope['format']}"}
        agent.call("create_subscription", **example | {"format": envelope["format"], "target": target})
    db.execute(
        """create table orders (id int primary key, status text, total int, country text,
               stock int, price int, shipped_at date, email text, lines jsonb, "ship to" text,
               severity text, "usagePercent" int)"""
    )
    db.execute("select rowcast.track('orders', 'order')")
    db.execute("insert into orders (id, status, stock, price) values (1, 'open', 5, 10), (2, 'open', 5, 10)")
    db.execute(
        """update orders set status = 'paid', total = 120, country = 'DE', stock = 4, price = 9,
               shipped_at = now(), email = 'a@example.com', lines = '[{"sku": "A-1"}]', "ship to" = 'home',
               severity = 'P1', "usagePercent" = 95
           where id = 1"""
    )
    db.execute("update orders set status = 'closed' where id = 2")
    db.execute("delete from orders")
    drain()

    assert len(receiver.requests) == len(guide["envelopes"]) == 2
    assert {request.path: keys_of(request.json()) for request in receiver.requests} == {
        f"/hook/{envelope['format']}": keys_of(envelope["example"]) for envelope in guide["envelopes"]
    }
    assert guide["filters"]["examples"] and guide["patterns"]["examples"]
    for each in guide["filters"]["examples"]:
        assert agent.call("check_filter", filter=each["filter"], topics=["order.updated"])["matches"], each
    for each in guide["patterns"]["examples"]:
        assert agent.call("list_events", type=each["pattern"])["events"], each


def test_the_examples_of_describe_flows(agent, db, receiver, mail_server, worker):
    guide = agent.call("describe_flows")
    schema = agent.tools()["create_flow"].input_schema
    examples = [local(example, receiver) for example in guide["examples"]]
    assert {action["type"] for each in examples for action in each["actions"]} == guide["actions"].keys()
    flows = {agent.call("create_flow", **example)["id"] for example in examples}
    for example in examples:
        validate(example, schema)
    for resource in "order", "incident", "parcel":
        db.execute(
            f"""create table {resource}s (
                    id int primary key, total int, severity text, status text,
                    title text, name text, email text);
                select rowcast.track('{resource}s', '{resource}');
                insert into {resource}s values (1, 1001, 'P1', 'open', 'Down', 'Ada', 'ada@example.com')"""
        )
    db.execute("update parcels set status = 'delivered'")
    db.execute("""select rowcast.publish('infra.alerts', 'disk.threshold_exceeded', '{"pct": 95}')""")

    def finished():
        end_waits(db)
        return {run["flowId"] for run in agent.call("list_deliveries", status="delivered")["deliveries"]}

    wait_for(lambda: finished() == flows)
    assert len(receiver.requests) == 2
    assert [mail.rcpt_tos for mail in mail_server.envelopes] == [["ada@example.com"]]
    (breach,) = wait_for(lambda: agent.call("list_events", busTopic="incidents.sla")["events"])
    assert breach["data"] == {"id": 1, "title": "Down"}
