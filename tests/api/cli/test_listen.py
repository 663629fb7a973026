import json
import time

import httpx

from rowcast.core.webhooks.signing import signing_key, webhook_signature


def test_deliveries_are_verified_and_shown_as_diffs(cli, db, subscribe, drain):
    secret = subscribe("http://127.0.0.1/")
    listen = cli.start("listen", "--port", 0, "--secret", secret, env={"ROWCAST_DATABASE_URL": None})
    url = listen.wait_for_output(r"Listening on (\S+)")[1]
    subscribe(f"{url}/any/path")
    db.execute("insert into orders values (9007199254740993, '[red]\x9b2J', 1.10)")
    db.execute("update orders set total = 12345678901234567890.123456789")
    drain()
    assert db.execute("select status from rowcast.deliveries").fetchall() == [("delivered",)] * 2
    assert "order.updated  order/9007199254740993  verified\n" in listen.output
    assert "    total: 1.10 → 12345678901234567890.123456789\n" in listen.output
    assert '    note: "[red]\\x9b2J"\n' in listen.output

    db.execute("""update rowcast.subscribers set batch = '{"maxEvents": 10}'""")
    db.execute("insert into orders (id) values (1), (2)")
    drain()
    assert "order.created  order/1  verified\n" in listen.output
    assert "order.created  order/2  verified\n" in listen.output

    def post(body, key):
        now = int(time.time())
        signature = webhook_signature([signing_key(key)], "1", now, body)
        headers = {"webhook-id": "1", "webhook-timestamp": str(now), "webhook-signature": signature}
        return httpx.post(url, content=body, headers=headers).status_code

    changes = {"before": {"level": 2}, "after": {"level": 1}, "changes": ["level"]}
    body = json.dumps({"type": "incident.raised", "resource": {"id": "7"}, "data": changes}).encode()
    assert post(body, "another secret") == 401
    assert "incident.raised" not in listen.output
    assert post(body, secret) == 200
    assert "incident.raised  7  verified\n    level: 2 → 1\n" in listen.output
    assert post(b"\xff", secret) == 400
    assert listen.stop() == 0
