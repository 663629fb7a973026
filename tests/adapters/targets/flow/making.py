"""Short ways to make flows and to see what they did."""


def note(text="noted"):
    return {"type": "note", "text": text}


def webhook(receiver, path="", **fields):
    return {"type": "webhook", "url": receiver.url + path, **fields}


def flow_of(*actions, topics=("order.created",), trigger=None, **fields):
    trigger = trigger or {"type": "event", "topics": list(topics)}
    return {"name": "test", "trigger": trigger, "actions": list(actions), **fields}


def make_flow(api, *actions, **options):
    response = api.post("/api/flows", json=flow_of(*actions, **options))
    assert response.status_code == 201, response.text
    return response.json()


def edit(api, flow, **changes):
    response = api.patch(f"/api/flows/{flow['id']}", json=changes)
    assert response.status_code == 200, response.text
    return response.json()


def runs(api, flow):
    """Oldest first, each with its actions."""
    listed = api.get("/api/deliveries", params={"flowId": flow["id"]}).json()["deliveries"]
    return [api.get(f"/api/deliveries/{run['id']}").json() for run in reversed(listed)]


def statuses(run):
    return [action["status"] for action in run["actions"] or []]


def notes(db):
    return [row.text for row in db.execute("select text from rowcast.notes order by id")]


def end_waits(db):
    db.execute(
        """update rowcast.pending_deliveries
           set next_attempt_at = now(),
               progress = jsonb_set(progress, '{wait,until}', to_jsonb(rowcast.format_time(now())))
           where progress ? 'wait'"""
    )


def without_ids(actions):
    return [{name: value for name, value in action.items() if name != "id"} for action in actions]
