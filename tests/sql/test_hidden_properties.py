"""Random sequences of the moves in moving_parts.py. ROWCAST_TEST_SEEDS=500 plays more of them."""

import os
import random

import pytest

from tests.sql.moving_parts import MOVES, SECRET, Shop

SEEDS = int(os.environ.get("ROWCAST_TEST_SEEDS") or 6)
STEPS = 16


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_secret_stays_in_and_the_application_goes_on(
    db, database_url, postgres_binaries, notices, drain, receiver, caplog, seed
):
    rng = random.Random(seed)
    # The session then hears all that the server would log about it.
    db.execute("set client_min_messages = log")
    caplog.set_level("DEBUG")
    shop = Shop(db, database_url, postgres_binaries, rng)
    try:
        for move in rng.choices(list(MOVES), list(MOVES.values()), k=STEPS):
            move(shop)
            if rng.random() < 0.6:
                is_recorded, *_ = [shop.write(table) for table in shop.tables]
                assert is_recorded or "public.t" in [fault.table_name for fault in shop.faults()]
            assert SECRET not in str(db.execute("table rowcast.inbox").fetchall())
            assert shop.values("select count(*) from rowcast.inbox where fault") == [0]

        shop.mend()
        assert shop.faults() == []
        db.execute("select rowcast.adopt(), rowcast.subscribe('crm', '{t.*}', %s)", (receiver.url,))
        assert shop.write(shop.tables[0])
        drain()
        dump = shop.dump("--schema=rowcast")
        assert len(receiver.requests) >= 2
        assert SECRET not in f"{dump} {notices} {caplog.text} {[r.body for r in receiver.requests]}"
    finally:
        print(*shop.history, sep=";\n")
