"""Subscriptions and flows made over HTTP, and which secrets signed a request."""

from rowcast.api import VerificationError, verify


def ok(answer):
    assert answer.is_success, answer.text
    return answer.json()


def add_subscription(api, url, *, target=None, **fields):
    body = {"name": "crm", "topics": ["order.*"], "target": {"url": url, **(target or {})}, **fields}
    return f"/api/subscriptions/{ok(api.post('/api/subscriptions', json=body))['id']}"


def add_flow(api, *actions):
    body = {"name": "follow up", "trigger": {"type": "event", "topics": ["order.*"]}, "actions": actions}
    return f"/api/flows/{ok(api.post('/api/flows', json=body))['id']}"


def signers(request, secrets):
    """Those of the secrets that signed it. It must carry no other signature."""
    found = [secret for secret in secrets if _signed(request, secret)]
    assert len(request.headers["webhook-signature"].split()) == len(found)
    return found


def _signed(request, secret):
    try:
        verify(request.body, request.headers, secret)
    except VerificationError:
        return False
    return True
