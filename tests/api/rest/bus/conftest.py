import pytest


@pytest.fixture
def hook(api, receiver):
    """Creates a v1 webhook at the receiver, and gives it."""

    def create(*events, client=api, path="", **fields):
        body = {"name": "desk", "url": receiver.url + path, "events": events or ["*"]} | fields
        answer = client.post("/api/v1/webhooks", json=body)
        assert answer.status_code == 201, answer.text
        return answer.json()

    return create


@pytest.fixture
def incidents(db):
    db.execute("create schema desk")
    db.execute("create table desk.incidents (id bigint primary key, number text, title text, severity text)")
    db.execute(
        """select rowcast.track('desk.incidents', 'incident',
                                number_column => 'number', name_column => 'title')"""
    )
