"""The suite's own counting and set-up. Nothing here asserts a speed."""

import pytest

from benchmarks.contenders import JobPerDelivery, Rowcast
from benchmarks.draining import load_and_drain
from benchmarks.receivers import Receipts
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


def test_contenders_drain_a_scratch_database_to_the_receiver(make_database):
    require_program("nginx")
    results = Results()
    with open_rig(make_database()) as rig:
        for name, contender, deliveries in (
            ("rowcast", Rowcast(processes=1, subscriptions=2, receiver="tls_url"), 60),
            ("jobs", JobPerDelivery(processes=1), 30),
        ):
            load_and_drain(rig, results, name, contender, 30)
            assert len(rig.receivers.receipts().arrived_at) == deliveries
            assert (results.figures[name].lost, results.figures[name].repeats) == (0, 0)


def test_a_database_that_holds_rowcast_is_left_alone(db, database_url):
    require_program("nginx")
    with pytest.raises(Conflict, match="scratch"), open_rig(database_url):
        pass
    assert db.execute("select id from rowcast.stores").fetchall() == [("default",)]
