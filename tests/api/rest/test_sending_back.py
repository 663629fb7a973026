"""Reading an object, changing a field and sending all of it back is how many clients edit."""

import pytest

URL = "https://crm.example.com/hook"
SUBSCRIPTION = {"name": "n", "topics": ["a.b"], "target": {"kind": "agent", "url": URL, "bearer": "b"}}
FLOW = {
    "name": "n",
    "trigger": {"type": "event_bus", "topic": "t"},
    "actions": [{"type": "webhook", "url": URL, "bearer": "b"}],
}


@pytest.mark.parametrize(
    ("made_at", "new", "edited_at"),
    [
        ("/api/subscriptions", SUBSCRIPTION, "/api/v1/webhooks"),
        ("/api/v1/webhooks", {"name": "n", "url": URL, "events": ["record.*"]}, "/api/v1/webhooks"),
        ("/api/flows", FLOW, "/api/flows"),
    ],
)
def test_an_edit_takes_the_object_as_it_was_read(api, made_at, new, edited_at):
    path = f"{edited_at}/{api.post(made_at, json=new).json()['id']}"
    read = api.get(path).json()
    edited = api.patch(path, json=read | {"name": "renamed", "disabledReason": "ignored"}).json()
    assert edited == read | {"name": "renamed", "updatedAt": edited.get("updatedAt")}
    assert api.patch(path, json=read | {"colour": 1}).json()["field"] == "colour"
    assert api.patch(path, json={"disabledReason": "x"}).json()["field"] == "disabledReason"
