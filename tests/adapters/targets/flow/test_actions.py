import html
import json
from decimal import Decimal

import pytest
import standardwebhooks

from tests.adapters.targets.flow.making import make_flow, note, notes, runs, statuses, webhook

pytestmark = pytest.mark.usefixtures("orders")
AWKWARD = "Ada\r\nBcc: eve@example.com\r\n\r\n.\r\n<script>\"&'</script> {{data.email}} =?utf-8?q?=0AX:_y?= é"
EXACT = "12345678901234567890.123456789"


def test_a_run_does_every_kind_of_action_in_order(api, db, drain, receiver, mail_server):
    flow = make_flow(
        api,
        {
            "type": "email",
            "to": "{{data.email}}",
            "subject": "Order {{resourceId}}",
            "text": "{{data.total}}",
        },
        note("{{type}} for {{data.total}}"),
        {"type": "tag", "add": ["a", "b", "{{data.status}}", "{{data.name}}"]},
        {"type": "tag", "add": ["a"], "remove": ["b", "never-added"]},
        webhook(receiver),
        {"type": "wait", "seconds": 0},
        {"type": "wake_agent", "url": receiver.url, "bearer": "s3cret"},
        {"type": "publish", "topic": "sales", "eventType": "order.seen", "payload": {"n": 1.5}},
    )
    db.execute(f"insert into orders (id, total) values (9007199254740993, {EXACT})")
    drain()

    (run,) = runs(api, flow)
    assert (run["status"], run["attempt"], run["flowId"], run["subscriptionId"]) == (
        "delivered",
        1,
        flow["id"],
        None,
    )
    assert statuses(run) == ["done"] * 8
    (mail,) = mail_server.messages
    assert (mail["From"], mail["To"]) == ("The Shop <shop@example.com>", "ada@example.com")
    assert (mail["Subject"], mail.get_content().strip()) == ("Order 9007199254740993", EXACT)

    actor = f"flow:{flow['id']}"
    assert db.execute("select resource, resource_id, text, actor from rowcast.notes").fetchall() == [
        ("order", "9007199254740993", f"order.created for {EXACT}", actor)
    ]
    assert db.execute("select tag, actor from rowcast.tags order by tag").fetchall() == [
        ("a", actor),
        ("new", actor),
    ]
    assert db.execute(
        "select type, bus_topic, resource_id, actor, data from rowcast.events where bus_topic is not null"
    ).fetchall() == [("order.seen", "sales", "9007199254740993", actor, {"n": 1.5})]

    hook, agent = receiver.requests
    for request in (hook, agent):
        standardwebhooks.Webhook(flow["standardSecret"]).verify(request.body, request.headers)
    assert hook.json()["data"]["object"]["total"] == Decimal(EXACT)
    assert agent.json() == [hook.json()]
    assert agent.headers["content-type"] == "application/cloudevents-batch+json"
    assert (hook.headers.get("authorization"), agent.headers["authorization"]) == (None, "Bearer s3cret")
    assert (hook.headers["webhook-id"], agent.headers["webhook-id"]) == (run["id"], run["id"] + "_2")


def test_row_values_stay_text_in_mails_notes_and_payloads(api, db, drain, mail_server):
    value = "{{data.name}}"
    make_flow(
        api,
        {
            "type": "email",
            "to": value + " <{{data.email}}>",
            "subject": value,
            "text": value,
            "html": f"<p>{value}",
        },
        note(value),
        {"type": "publish", "topic": "t", "eventType": "a.b", "payload": {value: [value, "{{data.total}}"]}},
    )
    db.execute(f"insert into orders (id, name, total) values (1, %s, {EXACT})", (AWKWARD,))
    drain()

    (mail,) = mail_server.messages
    assert mail_server.envelopes[0].rcpt_tos == ["ada@example.com"]
    assert [address.addr_spec for address in mail["To"].addresses] == ["ada@example.com"]
    assert sorted(mail.keys()) == [
        *("Auto-Submitted", "Content-Type", "Date", "From", "MIME-Version", "Message-ID", "Subject", "To")
    ]
    assert mail["Subject"] == " ".join(AWKWARD.split())
    assert mail.get_body(("plain",)).get_content().splitlines() == AWKWARD.splitlines()
    assert mail.get_body(("html",)).get_content().splitlines() == f"<p>{html.escape(AWKWARD)}".splitlines()
    assert notes(db) == [AWKWARD]
    published = db.execute("select data, resource_id from rowcast.events where type = 'a.b'").fetchall()
    assert published == [({value: [AWKWARD, EXACT]}, None)]


def test_a_value_that_is_not_one_address_is_a_dead_letter_at_once(api, db, drain, mail_server):
    flow = make_flow(api, {"type": "email", "to": "{{data.email}}", "subject": "s", "text": "t"}, note())
    db.execute("insert into orders (id, email) values (1, 'ada@example.com, eve@example.com'), (2, null)")
    drain()
    two, none = runs(api, flow)
    for run in (two, none):
        assert (run["status"], run["attempt"], run["error"]) == ("failed", 1, "invalid_action")
        assert statuses(run) == ["failed", "pending"]
    assert two["errorDetail"].startswith("actions[0] (email): to: This is not one address")
    assert none["errorDetail"] == "actions[0] (email): to: The address is empty."
    assert "eve@" not in str(two)
    assert mail_server.envelopes == []


def test_notes_and_tags_are_shown_with_their_resource_in_its_store_alone(api, server, db, drain):
    flow = make_flow(api, note("first"), note("second"), {"type": "tag", "add": ["vip", "gift"]})
    db.execute("insert into orders (id) values (1), (2)")
    with db.transaction():
        db.execute("select rowcast.set_store('other'), rowcast.emit('order.seen', '{}', resource_id => '1')")
    drain()
    resource = api.get("/api/resources/order/1").json()
    assert resource["tags"] == ["gift", "vip"]
    assert [(each["text"], each["actor"]) for each in resource["notes"]] == [
        ("first", f"flow:{flow['id']}"),
        ("second", f"flow:{flow['id']}"),
    ]
    foreign = server.client(store="other").get("/api/resources/order/1").json()
    assert (foreign["notes"], foreign["tags"]) == ([], [])


def test_tags_work_with_a_very_long_key_or_none(api, db, drain):
    make_flow(
        api, {"type": "tag", "add": ["{{data.add}}"], "remove": ["{{data.remove}}"]}, topics=["page.seen"]
    )
    keys = [None, "k" * 900 + "1", "k" * 900 + "2"]
    for data in ('{"add": "a"}', '{"add": "b"}', '{"add": "b", "remove": "a"}'):
        for key in keys:
            db.execute("select rowcast.emit('page.seen', %s, resource_id => %s)", (data, key))
        drain()
    tags = db.execute("select resource_id, tag from rowcast.tags order by 1 nulls first").fetchall()
    assert tags == [(key, "b") for key in keys]


def test_the_echo_sink_takes_each_of_a_runs_requests(api, server, db, drain):
    echo = {"type": "webhook", "url": f"{server.url}/api/events/echo"}
    flow = make_flow(api, echo, echo)
    db.execute("insert into orders (id) values (1)")
    drain(server.settings)
    assert statuses(runs(api, flow)[0]) == ["done", "done"]
    assert len(api.get("/api/events/echo").json()["echoes"]) == 2


def test_a_topic_type_or_tag_that_fills_in_badly_is_named_and_not_repeated(api, db, drain):
    publish = {"type": "publish", "topic": "t", "eventType": "a.b"}
    flows = {
        "topic": make_flow(api, publish | {"topic": "{{data.name}}"}),
        "eventType": make_flow(api, publish | {"eventType": "order.{{data.name}}"}),
        "add": make_flow(api, {"type": "tag", "add": ["{{data.name}}"]}),
    }
    db.execute("insert into orders (id, name) values (1, repeat('Lovelace ', 20))")
    drain()
    for field, flow in flows.items():
        (run,) = runs(api, flow)
        assert (run["error"], statuses(run)) == ("invalid_action", ["failed"])
        assert f": {field}: " in run["errorDetail"]
        assert "Lovelace" not in run["errorDetail"]


def test_a_payload_keeps_the_types_that_it_asks_for_and_a_later_filter_compares_them(api, db, drain):
    payload = {name: f"{{{{data.{name} | json}}}}" for name in ("total", "name", "status", "absent")}
    payload |= {"text": "{{data.total}}", "changed": ["{{ changed|json }}"]}
    make_flow(api, {"type": "publish", "topic": "t", "eventType": "order.seen", "payload": payload})
    on_bus = {"type": "event_bus", "topic": "t", "filter": "data.total > 100"}
    assert make_flow(api, {"type": "tag", "add": "large"}, trigger=on_bus)["actions"][0]["add"] == ["large"]
    db.execute(f"insert into orders (id, total, name, status) values (1, {EXACT}, %s, '7')", (AWKWARD,))
    drain()
    (text,) = db.execute("select data::text from rowcast.events where type = 'order.seen'").fetchone()
    assert json.loads(text, parse_float=Decimal) == {
        "total": Decimal(EXACT),
        "name": AWKWARD,
        "status": "7",
        "absent": None,
        "text": EXACT,
        "changed": [[]],
    }
    assert api.get("/api/resources/order/1").json()["tags"] == ["large"]
