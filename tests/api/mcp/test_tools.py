import json
from decimal import Decimal

from jsonschema import Draft202012Validator

from rowcast.api.mcp.catalog import TOOLS
from rowcast.api.mcp.results import MAX_RESULT_BYTES
from rowcast.api.operations.base.context import ALL_SCOPES
from rowcast.api.rest.openapi import endpoints_of

READING = """describe_events list_events get_event get_catalog check_filter list_subscriptions list_deliveries
    describe_flows list_flows list_webhooks get_subscription get_flow get_replay
    list_presets fill_preset preview_request"""
ADDING = "create_subscription test_subscription retry_delivery replay_subscription create_flow lift_hold"
DESTRUCTIVE = """update_subscription delete_subscription update_flow delete_flow upsert_webhook
    rotate_secret rotate_flow_secret dismiss_delivery"""
FLOW = {
    "name": "f",
    "trigger": {"type": "event", "topics": ["a.b"]},
    "actions": [{"type": "note", "text": "n"}],
}


def test_tools_have_hints_and_schemas_that_stand_alone(agent):
    tools = agent.tools()
    hints = {
        name: (t.annotations.read_only_hint, t.annotations.destructive_hint) for name, t in tools.items()
    }
    assert hints == (
        dict.fromkeys(READING.split(), (True, False))
        | dict.fromkeys(ADDING.split(), (False, False))
        | dict.fromkeys(DESTRUCTIVE.split(), (False, True))
    )
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.input_schema)
        assert "$ref" not in json.dumps(tool.input_schema)
        assert "None" not in tool.description + json.dumps(tool.input_schema)
    assert tools["create_subscription"].input_schema["required"] == ["topics", "target"]
    assert tools["replay_subscription"].input_schema["required"] == ["id", "since"]


def test_each_tool_has_the_arguments_and_scopes_of_its_route(server, connect):
    routes = {endpoint.function: endpoint for endpoint in endpoints_of(server.app)}
    lacking = {scope: connect(server.token(*set(ALL_SCOPES) - {scope})) for scope in ALL_SCOPES}
    for name, tool in lacking["events:write"].tools().items():
        route = routes[TOOLS[name].operation]
        names = {*route.path_names, *route.input.__struct_encode_fields__, "storeId"}
        names |= {safeguard.argument for safeguard in route.safeguards}
        assert tool.input_schema["properties"].keys() == names
        assert route.scopes
        for scope in route.scopes:
            assert scope in lacking[scope].refusal(name)["error"], name


def test_other_stores_are_out_of_reach_except_for_an_operator(server, connect, agent, receiver):
    owner, operator = connect(server.token(store="acme")), connect(server.token(operator=True))
    subscription = owner.call("create_subscription", topics=["a.b"], target={"url": receiver.url})
    ping = owner.call("test_subscription", id=subscription["id"])
    ids = {
        "subscription": subscription["id"],
        "flow": owner.call("create_flow", **FLOW)["id"],
        "event": ping["event"]["id"],
        "delivery": ping["delivery"]["id"],
        "replay": owner.call("replay_subscription", id=subscription["id"], since=0)["id"],
    }
    for name in TOOLS:
        assert agent.refusal(name, storeId="acme")["field"] == "storeId"
        kinds = {"rotate_secret": "subscription", "lift_hold": "subscription", "rotate_flow_secret": "flow"}
        kind = kinds.get(name, name.partition("_")[2])
        if TOOLS[name].ids_from:
            more = {"since": 0} if name == "replay_subscription" else {}
            for stranger in agent, operator:
                assert stranger.refusal(name, id=ids[kind], **more)["error"] == f"There is no such {kind}."
    assert agent.call("list_subscriptions") == {"subscriptions": []}
    assert operator.call("get_event", id=ids["event"], storeId="acme") == ping["event"]
    reader = connect(server.token("settings:read", store="acme"))
    assert reader.call("list_subscriptions")["subscriptions"][0]["target"].keys() == {"kind", "url"}


def test_editing_replaying_and_deleting(agent, db, receiver, drain):
    db.execute("select rowcast.emit('a.b')")
    drain()
    assert (
        agent.call("upsert_webhook", url=receiver.url, events=["c.d"])
        == agent.call("list_webhooks")["webhooks"][0]
    )
    id = agent.call("list_subscriptions")["subscriptions"][0]["id"]
    assert agent.call("update_subscription", id=id, topics=["a.b"])["topics"] == ["a.b"]
    replay = agent.call("replay_subscription", id=id, since=0)
    drain()
    assert agent.call("get_replay", id=replay["id"]) == {"done": True, "queued": 1}
    assert [request.json()["type"] for request in receiver.requests] == ["a.b"]
    assert agent.call("delete_subscription", id=id) == {"id": id, "deleted": True}
    flow = agent.call("create_flow", **FLOW)
    assert (
        agent.call("update_flow", id=flow["id"], actions=flow["actions"], enabled=False)["enabled"] is False
    )
    agent.call("delete_flow", id=flow["id"])
    assert (agent.call("list_flows"), agent.call("list_webhooks")) == ({"flows": []}, {"webhooks": []})


def test_an_error_is_that_of_the_route_with_a_hint(agent, api, receiver):
    valid = {"name": "n", "topics": ["a.b"], "target": {"url": receiver.url}}
    for mistake, hint in [
        ({"filter": "data.n = 1"}, "check_filter"),
        ({"topics": ["order"]}, "describe_events"),
        ({"url": receiver.url}, "create_subscription takes {name?, topics, target, filter?"),
        ({"target": receiver.url}, "target takes {url?, kind?, secret?, bearer?, connection?,"),
        ({"retries": "3"}, "retries?"),
    ]:
        refusal = agent.refusal("create_subscription", **valid | mistake)
        assert hint in refusal.pop("hint")
        assert refusal == api.post("/api/subscriptions", json=valid | mistake).json()
    assert "describe_flows" in agent.refusal("create_flow", **FLOW | {"actions": [{"type": "sms"}]})["hint"]
    assert "list_deliveries" in agent.refusal("retry_delivery", id="x")["hint"]
    assert "list_flows" in agent.refusal("list_deliveries", flowId="x")["hint"]
    assert agent.refusal("get_event", eventId="x")["hint"] == "get_event takes {id, public?, storeId?}."
    assert agent.refusal("get_event", id=7)["field"] == "id"


def test_structured_content_is_left_out_where_it_would_round(agent, db, drain):
    numbers = ["12.50", "9007199254740993", "12345678901234567890.123456789"]
    for number in numbers:
        db.execute("select rowcast.emit('a.b', %s)", (f'{{"n": {number}}}',))
    drain()
    events = agent.call("list_events", since="0")["events"]
    assert [event["data"]["n"] for event in events] == list(map(Decimal, numbers))
    structured = [agent.result("get_event", id=event["id"]).structured_content for event in events]
    assert structured == [events[0], None, None]


def test_large_results_are_cut_and_paging_loses_nothing(agent, db, drain):
    db.execute(
        """select rowcast.emit('a.b', jsonb_build_object('n', n, 'text', repeat('x', 25000)))
           from generate_series(1, 7) n"""
    )
    drain()
    for position, cursor, expected in ("since", "0", range(1, 8)), ("before", None, range(7, 0, -1)):
        seen = []
        for _ in range(4):
            page = agent.call("list_events", limit=1000, **{position: cursor})
            assert len(json.dumps(page)) < MAX_RESULT_BYTES
            seen += [event["data"]["n"] for event in page["events"]]
            cursor = page["nextCursor"]
        assert seen == list(expected)
    verdict = agent.call("check_filter", topics=["a.b"])
    assert (len(verdict["events"]), verdict["omitted"]) == (2, {"events": 5})


def test_a_store_with_many_topics_still_gets_the_whole_guide(agent, db, drain):
    empty = agent.call("describe_events")
    db.execute("select rowcast.emit('a.' || repeat('v', 150) || n) from generate_series(1, 400) n")
    drain()
    full = agent.call("describe_events")
    assert len(full["topics"]) + full["omitted"]["topics"] == 400
    assert (full["filters"], full["envelopes"]) == (empty["filters"], empty["envelopes"])


def test_arguments_are_taken_as_over_rest(agent, receiver):
    agent.call("create_subscription", topics=["a.b"], target={"url": receiver.url})
    agent.call("create_flow", **FLOW)
    for noun in ("subscription", "flow"):
        (listed,) = agent.call(f"list_{noun}s")[f"{noun}s"]
        assert agent.call(f"update_{noun}", **listed) == listed
        assert agent.refusal(f"update_{noun}", id=listed["id"], updatedAt="x")["field"] == "updatedAt"
    assert agent.call("list_events", since=0, limit="5") == agent.call("list_events", since="0")


def test_an_agent_can_repeat_a_create_and_cannot_overwrite_an_edit(agent, api, receiver):
    for noun, new in ("subscription", {"topics": ["a.b"], "target": {"url": receiver.url}}), ("flow", FLOW):
        made = agent.call(f"create_{noun}", **new, idempotencyKey="k")
        assert agent.call(f"create_{noun}", **new, idempotencyKey="k") == made
        assert agent.refusal(f"create_{noun}", **new, idempotencyKey=1)["field"] == "idempotencyKey"
        read, over_rest = agent.call(f"get_{noun}", id=made["id"]), api.get(f"/api/{noun}s/{made['id']}")
        assert read == over_rest.json() | {"etag": over_rest.headers["etag"]}
        assert agent.call(f"update_{noun}", **read | {"name": "first"})["name"] == "first"
        assert f"get_{noun}" in agent.refusal(f"update_{noun}", **read | {"name": "second"})["hint"]
        assert "edited" in agent.refusal(f"delete_{noun}", id=made["id"], etag=read["etag"])["error"]
