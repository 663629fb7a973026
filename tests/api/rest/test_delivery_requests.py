import pytest

from rowcast.api import Client
from rowcast.core.errors import Forbidden, NotFound


def test_a_deliverys_request_is_what_was_sent_without_its_secrets(server, api, receiver, db):
    new = {
        "name": "CRM",
        "topics": ["order.*"],
        "target": {"url": receiver.url},
        "headers": {"X-Key": "sesame"},
    }
    route = f"/api/subscriptions/{api.post('/api/subscriptions', json=new).json()['id']}"
    delivery_id = api.post(f"{route}/test").json()["delivery"]["id"]
    (sent,) = receiver.requests

    db.execute("update rowcast.finished_deliveries set last_attempt_at = to_timestamp(1700000000)")

    def request_for(token):
        with Client(server.url, token, trust_env=False, verify=False) as client:
            return client.delivery_request(delivery_id)

    shown = request_for(server.token("settings:read", "events:read"))
    assert (shown.method, shown.url, shown.body.encode()) == ("POST", receiver.url, sent.body)
    assert shown.headers["webhook-id"] == sent.headers["webhook-id"]
    assert shown.headers["webhook-timestamp"] == "1700000000"
    hidden = {name for name, value in shown.headers.items() if value == "[redacted]"}
    assert hidden == {"X-Key", "webhook-signature", "X-Rowcast-Signature"}

    with pytest.raises(Forbidden, match="events:read"):
        request_for(server.token("settings:read"))
    for stranger in (server.token(store="other"), server.portal().link.token):
        with pytest.raises(NotFound):
            request_for(stranger)
    api.delete(route)
    with pytest.raises(NotFound):
        request_for(server.token())
