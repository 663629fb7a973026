"""A lost event shows in doctor, the metrics and the status until it is acknowledged."""

import psycopg

from rowcast.adapters.postgres.migrator import migrate
from rowcast.api.operations.log.overview import get_status
from rowcast.api.operations.operator.doctor import diagnose
from rowcast.api.operations.operator.metrics import render_metrics

REFUSING_INBOX = """create table t (id int); select rowcast.track('t');
                    alter table rowcast.inbox add check (false)"""


def test_a_loss_is_reported_until_it_is_acknowledged(db, operate, cli):
    def reports():
        return [each for each in operate(diagnose) if "were lost" in each.text]

    assert b"rowcast_lost_events_total 0.0" in operate(render_metrics)
    assert reports() == []
    db.execute(f"{REFUSING_INBOX}; insert into t values (1), (2), (3)")
    (finding,) = reports()
    assert (finding.level, finding.text[-8:]) == ("fault", "up to 3.")
    assert "backfill --restart" in finding.cure
    assert "Deletions can't be recovered" in finding.cure
    assert operate(get_status).lost_events == 3

    report = cli("doctor", "--acknowledge", status=None).stdout
    assert report.startswith("Acknowledged lost events: 3.")
    assert "were lost" not in report
    assert operate(get_status).lost_events == 0

    db.execute("insert into t values (4)")
    assert reports()[0].text.endswith("up to 1.")
    assert b"rowcast_lost_events_total 4.0" in operate(render_metrics)


def test_acknowledging_waits_for_a_transaction_that_is_losing_events(db, cli):
    db.execute(REFUSING_INBOX)
    with db.transaction():
        db.execute("insert into t values (1)")
        assert "still open" in cli("doctor", "--acknowledge", status=1).stderr


def test_a_crash_neither_forgets_a_loss_nor_revives_an_acknowledged_one(private_postgres):
    url = private_postgres.create_database("shop")
    migrate(url)

    def unacknowledged_after_crash(statement):
        with psycopg.connect(url, autocommit=True) as db:
            db.execute(statement)
        private_postgres.crash()
        private_postgres.start()
        with psycopg.connect(url) as db:
            return db.execute("select unacknowledged from rowcast.lost_event_counts()").fetchone()[0]

    assert 2 <= unacknowledged_after_crash(f"{REFUSING_INBOX}; insert into t values (1), (2)") <= 34
    assert (
        unacknowledged_after_crash("insert into t values (3); select rowcast.acknowledge_lost_events()") == 0
    )
