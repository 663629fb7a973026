"""The operations that exist for the overview, and the static files."""

import pytest


@pytest.mark.parametrize(
    ("period", "buckets", "events"), [("hour", 60, 3), ("day", 48, 53), ("week", 56, 753)]
)
def test_events_are_counted_into_every_bucket_of_the_period(api, db, period, buckets, events):
    db.execute(
        """insert into rowcast.event_activity
        select store, date_trunc('minute', now() - age::interval), n
        from (values ('default', '0', 1), ('default', '30 min', 2), ('default', '3 hours', 50),
                     ('default', '3 days', 700), ('default', '8 days', 9000), ('acme', '0', 9000))
             t (store, age, n)"""
    )
    found = api.get("/api/activity/events", params={"period": period}).json()["buckets"]

    assert len(found) == buckets
    assert sum(bucket["events"] for bucket in found) == events
    assert [bucket["at"] for bucket in found] == sorted({bucket["at"] for bucket in found})


def test_lag_is_a_mean_over_deliveries_and_absent_without_any(api, db):
    db.execute(
        """insert into rowcast.delivery_activity
        select id, store, date_trunc('minute', now()), delivered, failed, dead, lag_sum, lag_max
        from (values ('a', 'default', 9, 2, 1, 90, 20), ('b', 'default', 1, 3, 0, 910, 910),
                     ('a', 'acme', 5, 5, 5, 5000, 5000))
             t (id, store, delivered, failed, dead, lag_sum, lag_max)"""
    )

    def figures(**query):
        buckets = api.get("/api/activity/deliveries", params=query).json()["buckets"]
        return {tuple(value for name, value in bucket.items() if name != "at") for bucket in buckets}

    assert figures() == {(0, 0, 0, None, None), (10, 5, 1, 100, 910)}
    assert figures(subscriberId="a") == {(0, 0, 0, None, None), (9, 2, 1, 10, 20)}


def test_each_figure_is_shown_only_to_who_may_see_it(server, subscribe):
    subscribe("https://crm.example.com/hook")
    events, settings = server.client("events:read"), server.client("settings:read")

    assert events.get("/api/activity/deliveries").status_code == 403
    assert events.get("/api/subscribers").status_code == 403
    assert events.get("/api/status").json() == {
        "workerRunning": False,
        "lostEvents": 0,
        "restored": False,
        "deadLetters": None,
    }
    assert settings.get("/api/activity/events").status_code == 403
    assert [each["name"] for each in settings.get("/api/subscribers").json()["subscribers"]] == ["CRM"]
    assert server.client(store="acme").get("/api/subscribers").json() == {"subscribers": []}
    assert events.get("/api/tables").status_code == 403


def test_only_an_operator_learns_of_hidden_columns_and_what_a_fault_is(server, orders, db):
    db.execute(
        "create table cards (id int primary key, pan text);"
        "select rowcast.track('cards', resource => 'card', exclude => '{pan}');"
        "alter table cards disable trigger user"
    )
    assert server.client("settings:read", store="acme").get("/api/tables").json() == {
        "tables": [
            {"name": "public.cards", "resource": "card", "healthy": False, "options": None},
            {"name": "public.orders", "resource": "order", "healthy": True, "options": None},
        ],
        "faults": None,
    }
    found = server.client(operator=True).get("/api/tables").json()
    assert [table["options"]["exclude"] for table in found["tables"]] == [["pan"], []]
    assert {fault["table"] for fault in found["faults"]} == {"public.cards"}


def test_files_come_with_a_strict_policy_and_are_revalidated(server):
    client = server.client_with(None)
    policy = client.get("/").headers["content-security-policy"]
    script = client.get("/static/js/main.js")

    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
    assert script.headers["content-type"].startswith("text/javascript")
    assert (
        client.get("/static/js/main.js", headers={"If-None-Match": script.headers["etag"]}).status_code == 304
    )
    assert client.get("/static/%2e%2e/pages.py").status_code == 404
