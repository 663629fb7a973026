import pytest
import standardwebhooks
from msgspec.structs import replace

from tests.adapters.targets.flow.making import (
    edit,
    end_waits,
    flow_of,
    make_flow,
    note,
    notes,
    runs,
    webhook,
    without_ids,
)

HOOK = {"type": "webhook", "url": "https://crm.example.com/hook"}
MAIL = {"type": "email", "to": "ada@example.com", "subject": "s", "text": "t"}
PUBLISH = {"type": "publish", "topic": "t", "eventType": "a.b"}
WAIT = {"type": "wait", "seconds": 1}
BAD_ACTIONS = [
    ({"type": "sms"}, "type"),
    ({"type": "note"}, "text"),
    (note() | {"txt": "x"}, "txt"),
    (note("{{data.a"), "text"),
    (MAIL | {"to": "ada"}, "to"),
    (MAIL | {"to": []}, "to"),
    (MAIL | {"subject": "{{email}}"}, "subject"),
    (MAIL | {"html": "{{data.}}"}, "html"),
    ({"type": "tag"}, "add"),
    ({"type": "tag", "remove": ["a", " "]}, "remove[1]"),
    (HOOK | {"url": "https://crm.example.com/{{data.id}}"}, "url"),
    (HOOK | {"url": "http://crm.example.com/"}, "url"),
    (HOOK | {"bearer": "a\r\nX: y"}, "bearer"),
    (HOOK | {"bearer": "{{secrets.CRM}}"}, "bearer"),
    (HOOK | {"bearerSet": True}, "bearer"),
    (PUBLISH | {"payload": {"a": "n={{data.a | json}}"}}, "payload.a"),
    (PUBLISH | {"topic": "two words"}, "topic"),
    (PUBLISH | {"eventType": "order.*"}, "eventType"),
    (PUBLISH | {"eventType": "order.deleted"}, "eventType"),
    (PUBLISH | {"payload": {"a": [1, "{{x}}"]}}, "payload.a[1]"),
    (PUBLISH | {"payload": {"a": "x" * 32_000}}, "payload"),
    (WAIT | {"seconds": -1}, "seconds"),
    (WAIT | {"seconds": 120 * 86400}, "seconds"),
    (WAIT | {"cancelOn": {"topics": ["order"]}}, "cancelOn.topics"),
    (WAIT | {"cancelOn": {"topics": ["order.*"], "filter": "data.a = 1"}}, "cancelOn.filter"),
]
BAD_FLOWS = [
    *((flow_of(note(), action), f"actions[1].{field}") for action, field in BAD_ACTIONS),
    (flow_of(), "actions"),
    (flow_of(*[note()] * 21), "actions"),
    (flow_of(note(), name=" "), "name"),
    (flow_of(note(), topics=["ord*.created"]), "trigger.topics"),
    (flow_of(note(), trigger={"type": "cron"}), "trigger.type"),
    (flow_of(note(), trigger={"type": "event", "topics": ["*"], "filter": "x"}), "trigger.filter"),
    (flow_of(note(), trigger={"type": "event_bus", "topic": ""}), "trigger.topic"),
    (flow_of(note(), trigger={"type": "event_bus", "topic": "t", "eventType": "a"}), "trigger.eventType"),
]


def test_a_bad_flow_is_refused_by_field_when_made_or_edited(api, orders):
    flow = make_flow(api, note())
    for body, field in BAD_FLOWS:
        for response in (api.post("/api/flows", json=body), api.patch(f"/api/flows/{flow['id']}", json=body)):
            assert (response.status_code, response.json()["field"]) == (400, field), response.text
            assert field in response.json()["error"]
    assert api.get("/api/flows").json() == {"flows": [flow]}


def test_an_error_lists_the_types_or_the_fields_of_the_chosen_type(api):
    for body, ending in [
        (flow_of({"type": "sms"}), "Use one of: email, note, tag, webhook, wake_agent, publish, wait."),
        (flow_of(note(), {"type": "tag", "tags": ["a"]}), "The fields are: add, remove, id."),
        (flow_of(note(), trigger={"type": "cron"}), "Use one of: event, event_bus."),
        (flow_of(note(), trigger={"type": "event", "topic": "a.b"}), "The fields are: topics, filter."),
    ]:
        assert api.post("/api/flows", json=body).json()["error"].endswith(ending)


def test_an_email_flow_without_smtp_settings_says_what_to_set(make_server, settings):
    api = make_server(replace(settings, smtp_url=None, email_from=None, max_subscriptions=1)).client()
    refusal = api.post("/api/flows", json=flow_of(MAIL)).json()
    assert "ROWCAST_SMTP_URL" in refusal["error"]
    assert "ROWCAST_EMAIL_FROM" in refusal["error"]
    guide = api.get("/api/flows/vocabulary").json()
    assert guide["canSendEmail"] is False
    assert [api.post("/api/flows", json=each).status_code for each in guide["examples"]] == [201, 409, 409]


def test_a_bearer_is_never_shown_and_outlives_edits_but_not_a_new_host(api, db, drain):
    def saved():
        return db.execute(
            "select jsonb_path_query_array(actions, '$[*].bearer') from rowcast.subscribers"
        ).fetchone()[0]

    flow = make_flow(api, HOOK | {"bearer": " s3cret\n"})
    assert without_ids(flow["actions"]) == [HOOK | {"bearerSet": True}]
    assert api.patch(f"/api/flows/{flow['id']}", json=flow).json() == flow
    assert without_ids(edit(api, flow, actions=[note(), HOOK])["actions"]) == [
        note(),
        HOOK | {"bearerSet": True},
    ]
    moved = api.patch(
        f"/api/flows/{flow['id']}", json={"actions": [note(), HOOK | {"url": "https://example.org/"}]}
    )
    assert (moved.status_code, moved.json()["field"], saved()) == (400, "actions[1].bearer", ["s3cret"])
    assert without_ids(edit(api, flow, actions=[HOOK | {"bearer": None}])["actions"]) == [
        HOOK | {"bearerSet": False}
    ]
    assert saved() == []
    api.delete(f"/api/flows/{flow['id']}")
    drain()
    log = api.get("/api/events", params={"since": 0})
    assert [event["type"] for event in log.json()["events"]] == [
        "flow.created",
        *["flow.updated"] * 2,
        "flow.deleted",
    ]
    assert "s3cret" not in log.text
    assert flow["secret"] not in log.text


def test_scopes_and_stores_hold(api, server):
    flow = make_flow(api, note())
    path = f"/api/flows/{flow['id']}"
    reader, writer, stranger = (
        server.client("settings:read"),
        server.client("settings:write"),
        server.client(store="b"),
    )
    assert reader.get(path).json().keys() == flow.keys() - {"secret", "standardSecret"}
    assert reader.delete(path).status_code == 403
    assert writer.post("/api/flows", json=flow_of(note())).status_code == 403
    assert writer.patch(path, json={"actions": [HOOK]}).status_code == 403
    assert writer.patch(path, json={"enabled": False}).status_code == 200
    assert stranger.get("/api/flows").json() == {"flows": []}
    for response in (
        stranger.get(path),
        stranger.patch(path, json={"name": "x"}),
        stranger.post(f"{path}/rotate-secret"),
        stranger.post(f"{path}/replay", json={"since": 0}),
        stranger.delete(path),
        api.get(f"/api/subscriptions/{flow['id']}"),
    ):
        assert response.status_code == 404
    assert api.get(path).json()["secret"] == flow["secret"]
    assert (api.delete(path).status_code, api.get(path).status_code) == (204, 404)


@pytest.mark.parametrize(("resuming", "noted"), [({}, ["2"]), ({"catchUp": True}, ["1", "2"])])
def test_a_resumed_flow_catches_up_only_if_asked(api, db, orders, drain, resuming, noted):
    flow = make_flow(api, note("{{data.id}}"))
    edit(api, flow, enabled=False)
    db.execute("insert into orders (id) values (1)")
    drain()
    assert notes(db) == []
    edit(api, flow, enabled=True, **resuming)
    db.execute("insert into orders (id) values (2)")
    drain()
    assert sorted(notes(db)) == noted


def test_a_replay_runs_a_flow_for_earlier_events(api, db, orders, drain):
    db.execute("insert into orders (id) values (1)")
    flow = make_flow(api, note("{{data.id}}"))
    drain()
    assert notes(db) == []
    response = api.post(f"/api/flows/{flow['id']}/replay", json={"since": 0})
    assert (response.status_code, response.json()["flowId"]) == (202, flow["id"])
    drain()
    assert notes(db) == ["1"]
    assert api.get(f"/api/replays/{response.json()['id']}").json() == {"done": True, "queued": 1}


def test_a_run_that_replaces_a_dead_letter_goes_on_from_where_that_stopped(api, db, orders, drain, receiver):
    flow = make_flow(api, note("before"), webhook(receiver), note("after"))
    receiver.respond = lambda request: 400
    db.execute("insert into orders (id) values (1)")
    drain()
    assert ([run["status"] for run in runs(api, flow)], notes(db)) == (["failed"], ["before"])

    receiver.respond = lambda request: 200
    api.post(f"/api/flows/{flow['id']}/replay", json={"since": 0, "onlyMissing": True})
    drain()
    old, new = runs(api, flow)
    assert (old["replacedBy"], new["status"], notes(db)) == (new["id"], "delivered", ["before", "after"])


def test_both_secrets_sign_after_a_rotation(api, db, orders, drain, receiver):
    flow = make_flow(api, webhook(receiver))
    rotated = api.post(f"/api/flows/{flow['id']}/rotate-secret").json()
    assert rotated["secret"] != flow["secret"]
    db.execute("insert into orders (id) values (1)")
    drain()
    (request,) = receiver.requests
    for version in (flow, rotated):
        standardwebhooks.Webhook(version["standardSecret"]).verify(request.body, request.headers)


def test_every_example_of_the_guide_can_be_saved_and_runs(api, db, drain, receiver, mail_server):
    guide = api.get("/api/flows/vocabulary").json()
    flows = []
    for example in guide["examples"]:
        flows.append(api.post("/api/flows", json=example).raise_for_status().json())
        local = [
            action | {"url": receiver.url} if "url" in action else action for action in example["actions"]
        ]
        edit(api, flows[-1], actions=local)
    assert {action["type"] for flow in flows for action in flow["actions"]} == guide["actions"].keys()
    assert {flow["trigger"]["type"] for flow in flows} == guide["triggers"].keys()

    db.execute(
        """create table parcel (id int primary key, status text, name text, email text);
           select rowcast.track('parcel');
           insert into parcel values (1, 'sent', 'Ada', 'ada@example.com');
           update parcel set status = 'delivered';
           select rowcast.emit('order.created', '{"total": 1001}', resource_id => '7'),
                  rowcast.emit('incident.created', '{"id": 3, "severity": "P1", "title": "Slow"}'),
                  rowcast.publish('infra.alerts', 'disk.threshold_exceeded', '{"pct": 95}')"""
    )
    drain()
    end_waits(db)
    drain()
    assert [[run["status"] for run in runs(api, flow)] for flow in flows] == [["delivered"]] * len(flows)
    assert (notes(db), len(receiver.requests)) == (["Order 7 for 1001 needs a review."], 2)
    assert mail_server.messages[0]["To"] == "Ada <ada@example.com>"
    breach = db.execute("select data from rowcast.events where bus_topic = 'incidents.sla'").fetchone()
    assert breach.data == {"id": 3, "title": "Slow"}
