import pytest

from rowcast.api import publish, set_actor


@pytest.fixture
def desk(install, receiver):
    return install("service_desk", AGENT_URL=receiver.url, AGENT_BEARER="on-call")


def test_alerts_open_incidents_and_a_serious_one_wakes_the_agent(desk, db, receiver):
    for host, usage in (("web-1", 95), ("web-1", 96), ("web-2", 80)):
        alert = {"host": host, "usagePercent": usage}
        publish(db, "infra.alerts", "disk.threshold_exceeded", alert, deduplication_key=host)

    assert {(event.data["title"], event.data["severity"]) for event in desk.events("incident.created")} == {
        ("The disk of web-1 is 95% full", "P2"),
        ("The disk of web-2 is 80% full", "P3"),
    }
    (request,) = receiver.requests
    assert request.headers["authorization"] == "Bearer on-call"
    assert request.json()[0]["data"]["object"] == {"host": "web-1", "usagePercent": 95}


def test_only_an_unresolved_incident_breaches_its_sla(desk, db):
    db.execute("insert into desk.incidents (title) values ('Slow gateway'), ('Login fails')")
    db.execute("update desk.incidents set severity = 'P1' where id = 1")
    db.execute("update desk.incidents set severity = 'P4', status = 'resolved' where id = 2")
    assert desk.one("incident.escalated").previous == {"severity": "P3"}
    assert desk.events("incident.sla_breached") == []

    desk.skip_waits()
    breach = desk.one("incident.sla_breached")
    assert (breach.bus_topic, breach.data) == ("desk.sla", {"number": "INC-1", "title": "Slow gateway"})


def test_an_approved_change_is_routed_by_its_risk(desk, db):
    db.execute("insert into desk.changes (title, risk) values ('New logo', 'low'), ('New database', 'high')")
    with db.transaction():
        set_actor(db, "user:7")
        db.execute("update desk.changes set status = 'approved'")

    assert desk.one("change.ready").data == {"number": "CHG-1"}
    assert db.execute("select resource_id, tag from rowcast.tags").fetchall() == [
        ("2", "needs-maintenance-window")
    ]
    assert db.execute("select text from rowcast.notes").fetchall() == [("Approved by user:7.",)] * 2
