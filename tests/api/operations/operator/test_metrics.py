import re
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from rowcast.adapters.postgres.queries import load_queries
from rowcast.api.operations.operator.vitals import COUNTED_EXACTLY
from tests.adapters.shop import add_orders, subscribe
from tests.api.operations.operator.aged_log import add_events, add_pending, add_subscription
from tests.api.operations.operator.plans import pages_read
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("orders")


@pytest.fixture
def scrape(server):
    operator = server.client(operator=True)

    def read(name, **labels):
        answer = operator.get("/metrics")
        assert answer.headers["content-type"].startswith("text/plain; version=")
        assert answer.headers["content-type"].count("charset") == 1
        samples = [each for family in text_string_to_metric_families(answer.text) for each in family.samples]
        (value,) = [
            each.value
            for each in samples
            if each.name == f"rowcast_{name}" and labels.items() <= each.labels.items()
        ]
        return value

    return read


def test_only_an_operator_may_scrape(server, api):
    assert server.client_with(None).get("/metrics").status_code == 401
    assert api.get("/metrics").status_code == 403


def test_a_day_without_a_worker_shows_as_the_backlogs_size_and_age(db, scrape, make_worker):
    add_orders(db, 1, 30)
    db.execute("update rowcast.inbox set occurred_at = now() - interval '1 day'")
    assert (scrape("workers"), scrape("unmatched_events")) == (0, 30)
    assert scrape("unmatched_age_seconds") == pytest.approx(86400, abs=120)
    make_worker()
    wait_for(lambda: scrape("unmatched_events") == 0)
    assert (scrape("workers"), scrape("unmatched_age_seconds")) == (1, 0)


def test_outcomes_lag_and_faults_of_another_process_are_reported(db, scrape, drain, make_receiver):
    good = subscribe(db, make_receiver().url)
    gone = subscribe(db, make_receiver(lambda request: 410).url, retries=1, filter="data.id == 1")
    add_orders(db, 1, 3)
    db.execute("update rowcast.inbox set occurred_at = now() - interval '1 hour', fault = resource_id = '2'")
    drain()
    assert [scrape("delivered_total", id=each.id) for each in (good, gone)] == [3, 0]
    assert [scrape("disabled", id=each.id) for each in (good, gone)] == [0, 1]
    assert scrape("failed_attempts_total", id=gone.id) == scrape("dead_letters_total", id=gone.id) == 1
    assert scrape("capture_faults_total", store="default") == 1
    assert scrape("lag_mean_seconds", store="default") == pytest.approx(3600, abs=120)


def test_totals_cover_all_stores_and_never_fall(server, db, drain, make_receiver):
    operator = server.client(operator=True)

    def samples(**query):
        families = text_string_to_metric_families(operator.get("/metrics", params=query).text)
        return [each for family in families for each in family.samples]

    def totals():
        found = samples(totals="true")
        assert {label for each in found for label in each.labels} == {"reason"}
        return {each.name.removeprefix("rowcast_"): each.value for each in found}

    assert totals()["delivered_total"] == totals()["overdue_seconds"] == 0
    good, gone = make_receiver(), make_receiver(lambda request: 410)
    for store, count in ("default", 3), ("acme", 1):
        for receiver, filter in (good, None), (gone, "data.n == 1"):
            db.execute(
                "select rowcast.subscribe(%s, '{a.b}', %s, %s, %s)", [receiver.url] * 2 + [filter, store]
            )
        db.execute(
            "select rowcast.emit('a.b', jsonb_build_object('n', n), null, %s) from generate_series(1, %s) n",
            [store, count],
        )
    db.execute("update rowcast.subscribers set retries = 1")
    db.execute("update rowcast.inbox set occurred_at = now() - interval '1 hour' where store_id = 'acme'")
    drain()
    before, labelled = totals(), samples()
    assert {f"rowcast_{name}" for name in before} == {each.name for each in labelled}
    counters = [name for name in before if name.endswith("_total")]
    for name in counters:
        assert before[name] == sum(each.value for each in labelled if each.name == f"rowcast_{name}")
    assert (before["delivered_total"], before["dead_letters_total"], before["disabled"]) == (4, 2, 2)
    assert (before["lag_mean_seconds"], before["lag_max_seconds"]) == pytest.approx((900, 3600), abs=120)

    for removal in "update rowcast.subscribers set deleted_at = now()", "delete from rowcast.subscribers":
        db.execute(removal)
        after = totals()
        assert [after[name] for name in counters] == [before[name] for name in counters]
    assert operator.get("/metrics?totals=maybe").json()["field"] == "totals"


def test_a_restored_copy_shows_as_held(db, scrape):
    assert scrape("sending_held", reason="restored") == 0
    db.execute("update rowcast.home set database_oid = 1")
    assert (scrape("sending_held", reason="restored"), scrape("sending_held", reason="setting")) == (1, 0)


def test_a_stores_name_stays_text(db, scrape):
    store = 'a"} 1\nrowcast_workers{b="\\'
    db.execute("insert into rowcast.stores values (%s, 'odd')", [store])
    assert (scrape("events_total", store=store), scrape("workers")) == (0, 0)


def test_a_huge_backlog_is_estimated_from_a_few_pages(db, scrape):
    size = 2 * COUNTED_EXACTLY
    add_pending(db, add_subscription(db), add_events(db, 1, size))
    db.execute("truncate rowcast.inbox")
    db.execute(
        """insert into rowcast.inbox (store_id, type, resource, actor, data)
           select 'default', 'a.b', 'a', '', '{}' from generate_series(1, %s)""",
        [size],
    )
    db.execute("analyze rowcast.inbox, rowcast.pending_deliveries")
    assert scrape("unmatched_events") == size
    # Statistics can count the same rows twice just after ANALYZE.
    assert size <= scrape("pending_deliveries") <= 2 * size
    for name, query in load_queries("vitals").items():
        # A connection's first call of a function also reads the catalogs.
        db.execute(query, {"counted": 10})
        assert pages_read(db, query, {"counted": 10}) < 150, name


def test_the_manual_lists_exactly_the_metrics_that_exist(server):
    served = re.findall(r"# TYPE (\w+)", server.client(operator=True).get("/metrics").text)
    manual = (Path(__file__).parents[4] / "docs" / "operations.md").read_text()
    assert set(re.findall(r"\browcast_\w+", manual)) == set(served)
