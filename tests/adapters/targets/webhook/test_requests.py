import hmac
import time
from decimal import Decimal

import pytest
import standardwebhooks
from msgspec.structs import replace

from rowcast.core.webhooks.signing import standard_secret
from tests.adapters.shop import add_orders, deliveries, edit, order_ids, subscribe
from tests.support.waiting import wait_for


def test_a_write_arrives_as_a_signed_cloud_event(db, receiver, worker):
    subscription = subscribe(db, receiver.url, ["order.updated"])
    db.execute("insert into orders values (9007199254740993, 'new', 12345678901234567890.123456789)")
    with db.transaction():
        db.execute("select rowcast.set_actor('user:42')")
        db.execute("update orders set status = 'bezahlt ✓'")

    (request,) = receiver.wait_for(1)
    standardwebhooks.Webhook(standard_secret(subscription.secret)).verify(request.body, request.headers)
    (delivery,) = wait_for(lambda: deliveries(db, "delivered"))
    envelope = request.json()
    assert envelope == {
        "specversion": "1.0",
        "id": delivery.event_id,
        "source": "urn:rowcast:default",
        "type": "order.updated",
        "time": envelope["time"],
        "subject": "order/9007199254740993",
        "datacontenttype": "application/json",
        "mode": "live",
        "data": {
            "object": {
                "id": 9007199254740993,
                "status": "bezahlt ✓",
                "total": Decimal("12345678901234567890.123456789"),
            },
            "changed": ["status"],
            "previous": {"status": "new"},
            "actor": "user:42",
            "store": {"id": "default", "name": "default"},
        },
    }
    assert request.headers["webhook-id"] == request.headers["x-rowcast-delivery"] == delivery.id
    assert request.headers["x-rowcast-event"] == "order.updated"
    assert request.headers["user-agent"] == "Rowcast-Events/1"
    assert request.headers["content-type"] == "application/json"
    assert (delivery.attempt, delivery.response_status, delivery.error) == (1, 200, None)


def test_drain_delivers_a_backlog_of_several_batches_once(db, receiver, drain):
    subscribe(db, receiver.url)
    add_orders(db, 1, 2500)
    drain()
    assert sorted(order_ids(receiver)) == list(range(1, 2501))
    assert len(deliveries(db, "delivered")) == 2500


def test_a_retry_six_minutes_later_is_signed_afresh_under_the_same_id(
    db, make_receiver, settings, drain, monkeypatch
):
    receiver = make_receiver(lambda request: 500)
    webhook = standardwebhooks.Webhook(standard_secret(subscribe(db, receiver.url).secret))
    db.execute("insert into orders values (1, 'größer 日本 🎉')")
    with monkeypatch.context() as earlier:
        now = time.time
        earlier.setattr(time, "time", lambda: now() - 360)
        drain(replace(settings, retry_schedule=(360,)))
    db.execute("update rowcast.pending_deliveries set next_attempt_at = now()")
    drain()

    first, retry = receiver.requests[:2]
    webhook.verify(retry.body, retry.headers)
    with pytest.raises(standardwebhooks.WebhookVerificationError, match="too old"):
        webhook.verify(first.body, first.headers)
    assert (retry.body, retry.headers["webhook-id"]) == (first.body, first.headers["webhook-id"])


def test_an_agent_gets_a_batch_of_one_with_its_bearer(db, receiver, drain):
    subscribe(db, receiver.url, target_kind="agent", bearer="open-sesame")
    add_orders(db, 1)
    drain()
    (request,) = receiver.requests
    assert request.headers["content-type"] == "application/cloudevents-batch+json"
    assert request.headers["authorization"] == "Bearer open-sesame"
    assert [envelope["type"] for envelope in request.json()] == ["order.created"]


def test_headers_carry_the_brand_and_a_signature_of_the_body(db, receiver, settings, drain):
    subscription = subscribe(db, receiver.url)
    add_orders(db, 1)
    drain(replace(settings, brand="Acme"))
    (request,) = receiver.requests
    digest = hmac.new(subscription.secret.encode(), request.body, "sha256").hexdigest()
    assert request.headers["x-acme-signature"] == f"sha256={digest}"
    assert request.headers["user-agent"] == "Acme-Events/1"
    assert not [name for name in request.headers if "rowcast" in name]


def test_the_old_secret_signs_too_until_its_time_is_up(db, receiver, drain):
    subscription = subscribe(db, receiver.url)
    old, new = (standardwebhooks.Webhook(standard_secret(s)) for s in (subscription.secret, "n" * 64))
    edit(db, subscription, "previous_secret = secret, secret = %s", "n" * 64)
    for order, until in enumerate(("1 hour", "-1 second")):
        edit(db, subscription, "previous_secret_until = now() + %s::interval", until)
        add_orders(db, order + 1)
        drain()

    during, after = receiver.requests
    for webhook, request in ((old, during), (new, during), (new, after)):
        webhook.verify(request.body, request.headers)
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        old.verify(after.body, after.headers)


def test_named_secrets_are_filled_in_when_sending(db, receiver, settings, drain):
    subscribe(db, receiver.url, headers={"X-Key": "k {{secrets.CRM}}", "webhook-id": "forged"})
    add_orders(db, 1)
    drain(replace(settings, retry_schedule=(60,)))
    (waiting,) = deliveries(db, "pending")
    assert waiting.error == "missing"
    assert "CRM" in waiting.error_detail
    assert not receiver.requests

    db.execute("insert into rowcast.secrets values ('default', 'CRM', '{{secrets.CRM}} \\1')")
    db.execute("select rowcast.retry_deliveries(%s)", ([waiting.id],))
    drain()
    (request,) = receiver.requests
    assert request.headers["x-key"] == "k {{secrets.CRM}} \\1"
    assert request.headers["webhook-id"] == waiting.id


def test_keys_and_actors_with_line_breaks_and_markup_stay_text(db, receiver, drain):
    text = 'a"b\r\nX-Evil: 1\r\n<script>\\'
    db.execute("create table notes (id text primary key); select rowcast.track('notes')")
    subscribe(db, receiver.url, ["notes.*"], ordered=True)
    with db.transaction():
        db.execute("select rowcast.set_actor(%s)", (f"user:{text}",))
        db.execute("insert into notes values (%s)", (text,))
    drain()
    (request,) = receiver.requests
    assert (request.json()["subject"], request.json()["data"]["actor"]) == (f"notes/{text}", f"user:{text}")
    assert "x-evil" not in request.headers


def test_a_cut_event_says_so(db, receiver, drain):
    subscribe(db, receiver.url)
    db.execute("insert into orders values (1, repeat('x', 100000))")
    drain()
    assert receiver.requests[0].json()["data"]["truncated"] is True


def test_the_policy_is_applied_again_before_sending(db, receiver, settings, drain):
    subscribe(db, receiver.url, retries=1)
    add_orders(db, 1)
    drain(replace(settings, allow_targets=()))
    assert [delivery.error for delivery in deliveries(db, "failed")] == ["invalid_url"]
    assert not receiver.requests


def test_nothing_is_sent_while_held(db, receiver, settings, drain):
    subscribe(db, receiver.url)
    add_orders(db, 1)
    drain(replace(settings, hold=True))
    assert [(delivery.status, delivery.attempt) for delivery in deliveries(db)] == [("pending", 0)]
    drain()
    assert order_ids(receiver) == [1]
