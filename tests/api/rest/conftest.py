import json

import pytest


@pytest.fixture
def subscribe(api, receiver):
    """Creates a subscription to `order.*` at the receiver, and gives it."""

    def create(client=api, **fields):
        body = {"name": "crm", "topics": ["order.*"], "target": {"url": receiver.url}} | fields
        answer = client.post("/api/subscriptions", json=body)
        assert answer.status_code == 201, answer.text
        return answer.json()

    return create


@pytest.fixture
def emit(db):
    """Commits an event, which a worker has yet to match."""

    def emit(type="order.placed", resource_id=None, store="default", **data):
        db.execute("select rowcast.emit(%s, %s, %s, %s)", [type, json.dumps(data), resource_id, store])

    return emit
