"""The suite's own counting and set-up. Nothing here asserts a speed."""

import pytest

from benchmarks.contenders import JobPerDelivery, Rowcast, install_rowcast, subscribe
from benchmarks.draining import time_drain
from benchmarks.plan import Plan
from benchmarks.receivers import Receipts
from benchmarks.report import as_markdown
from benchmarks.results import Results
from benchmarks.rig import open_rig
from rowcast.core.errors import Conflict
from tests.support.programs import require_program


def test_losses_and_repeats_are_counted_from_the_receivers_log():
    receipts, results = Receipts.parse("1.5 a\n2.0 b\n2.5 a\n"), Results()
    results.add("drain.native", "deliveries/s", 1, receipts, expected=5)
    assert receipts.arrived_at == {"a": 1.5, "b": 2.0}
    assert (results.figures["drain.native"].lost, results.figures["drain.native"].repeats) == (3, 1)


def test_a_ratio_is_of_medians_and_only_of_what_was_run():
    results = Results()
    for native, graphile in ((10, 4), (90, 5), (20, 100)):
        results.add("drain.native", "deliveries/s", native)
        results.add("drain.graphile", "deliveries/s", graphile)
    assert results.ratios() == {"native_vs_graphile": 4}


def test_a_surplus_in_one_round_does_not_hide_a_loss_in_another():
    results = Results()
    for log in ("1 a\n", "1 a\n2 b\n3 c\n"):
        results.add("drain.native", "deliveries/s", 1, Receipts.parse(log), expected=2)
    assert (results.figures["drain.native"].lost, results.figures["drain.native"].repeats) == (1, 1)


def test_the_report_is_markdown_and_a_shorter_latency_is_a_higher_ratio():
    results = Results()
    results.add("latency.rowcast_idle_p50", "ms", 8, Receipts.parse("1 a\n"), expected=1)
    results.add("latency.graphile_idle_p50", "ms", 2)
    assert as_markdown(results, {"cores": 2}).splitlines() == [
        "cores 2",
        "",
        "### Ratios",
        "",
        "| Ratio | Measured | Target |",
        "| --- | --- | --- |",
        "| `idle_latency_vs_graphile` | 0.25 | 0.5: short |",
        "",
        "### `latency`",
        "",
        "| Case | Median | Runs | Lost | Repeats |",
        "| --- | --- | --- | --- | --- |",
        "| rowcast idle p50 | 8.0 ms | 1 | 0 | 0 |",
        "| graphile idle p50 | 2.0 ms | 1 |  |  |",
    ]


def test_cases_take_turns_and_can_be_left_out():
    cases = ("native", "graphile", "httpx")
    assert list(Plan().turns("drain", cases, 2)) == [*cases, *reversed(cases)]
    assert list(Plan(peers=False).turns("drain", cases, 1)) == ["native", "httpx"]
    assert list(Plan(cases=("drain.httpx", "tenants.graphile")).turns("drain", cases, 1)) == ["httpx"]


def test_contenders_drain_a_scratch_database_to_the_receiver(make_database):
    require_program("nginx")
    results = Results()
    with open_rig(make_database()) as rig:
        rig.reset()
        install_rowcast(rig)
        subscribe(rig, rig.nginx_tls.urls[0], count=2)
        JobPerDelivery().install(rig)
        for name, contender, fan_out in (
            ("rowcast", Rowcast(processes=1), 2),
            ("jobs", JobPerDelivery(processes=1), 1),
        ):
            with contender.start(rig) as workers:
                time_drain(rig, results, name, contender, workers, 30, fan_out=fan_out)
            assert len(rig.nginx.receipts().arrived_at) == 30 * fan_out
            assert (results.figures[name].lost, results.figures[name].repeats) == (0, 0)


def test_a_database_that_holds_rowcast_is_left_alone(db, database_url):
    require_program("nginx")
    with pytest.raises(Conflict, match="scratch"), open_rig(database_url):
        pass
    assert db.execute("select id from rowcast.stores").fetchall() == [("default",)]
