"""In an edit that has ids, bearers and a run's progress follow the id."""

import pytest

from tests.adapters.targets.flow.making import edit, end_waits, flow_of, make_flow, note, notes, runs, webhook

WAIT = {"type": "wait", "seconds": 3600}


def ids(owner):
    return [action["id"] for action in owner["actions"]]


def test_ids_are_given_kept_and_checked(api):
    flow = make_flow(api, note(), note(), {"type": "tag", "add": "a"})
    assert len(set(ids(flow))) == 3
    assert ids(api.get(f"/api/flows/{flow['id']}").json()) == ids(flow)
    first, _, tag = flow["actions"]
    edited = edit(api, flow, actions=[tag, first | {"text": "changed"}, note(), note() | {"id": "mine"}])
    assert [ids(edited)[index] for index in (0, 1, 3)] == [tag["id"], first["id"], "mine"]
    assert ids(edited)[2] not in [None, *ids(flow)]
    for actions, field in (([first, first], "actions[1].id"), ([note() | {"id": "a b"}], "actions[0].id")):
        refused = api.post("/api/flows", json=flow_of(*actions))
        assert (refused.status_code, refused.json()["field"]) == (400, field)


def test_bearers_follow_ids_and_not_urls(api, db, orders, drain, receiver):
    flow = make_flow(api, *(webhook(receiver, "/hook", bearer=bearer) for bearer in "abc"))
    a, b, _ = flow["actions"]
    edit(api, flow, actions=[b, a | {"url": receiver.url + "/moved"}, webhook(receiver, "/hook")])
    db.execute("insert into orders (id) values (1)")
    drain()
    assert [each.headers.get("authorization") for each in receiver.requests] == ["Bearer b", "Bearer a", None]


@pytest.mark.parametrize("saved_without_ids", [False, True])
def test_a_waiting_run_takes_only_its_own_actions_new_bearer(
    api, db, orders, drain, receiver, saved_without_ids
):
    flow = make_flow(api, WAIT, webhook(receiver, bearer="a"), webhook(receiver, bearer="b"))
    db.execute("insert into orders (id) values (1)")
    drain()
    assert ids(runs(api, flow)[0]) == ids(flow)
    if saved_without_ids:
        # This is how release 1.0 saved a run.
        db.execute(
            """update rowcast.pending_deliveries
               set progress = progress - 'ids' #- '{actions,0,id}' #- '{actions,1,id}' #- '{actions,2,id}'"""
        )
    wait, _, second = flow["actions"]
    edit(api, flow, actions=[wait, webhook(receiver, bearer="other"), second | {"bearer": "new"}])
    end_waits(db)
    drain()
    assert [each.headers["authorization"] for each in receiver.requests] == ["Bearer a", "Bearer new"]


def test_a_retried_run_skips_the_ids_that_it_has_finished(api, db, orders, drain, make_receiver):
    broken = make_receiver(lambda request: (404, {}, b""))
    flow = make_flow(api, note("first"), note("second"), webhook(broken))
    db.execute("insert into orders (id) values (1)")
    drain()
    first = flow["actions"][0]
    edit(api, flow, actions=[note("replaces second"), first | {"text": "reworded and moved"}])
    api.post("/api/deliveries/retry", json={"flowId": flow["id"]}).raise_for_status()
    drain()
    assert notes(db) == ["first", "second", "replaces second"]
    assert runs(api, flow)[0]["status"] == "delivered"
