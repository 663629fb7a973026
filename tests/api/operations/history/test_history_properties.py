import random

import pytest

from rowcast.core.undoing.plans import CannotUndo
from tests.api.operations.history.random_shop import SCHEMA, SEEDS, copy_of, write_at_random

ROUNDS = 15


@pytest.mark.parametrize("seed", SEEDS)
def test_undo_is_exact_or_changes_nothing_and_rows_at_gives_every_earlier_copy(db, commit, undo, seed):
    rng, copies, undone = random.Random(seed), {}, 0
    db.execute(SCHEMA)
    db.execute(
        "set timezone = 'Asia/Kathmandu'; set datestyle = 'SQL, DMY'; set intervalstyle = sql_standard"
    )

    def take_copy():
        (time,) = db.execute("select to_json(clock_timestamp()) #>> '{}'").fetchone()
        copies[time] = copy_of(db)
        return copies[time]

    def play(count):
        statements = []
        return commit(lambda: statements.extend(write_at_random(db, rng, count))), statements

    for _ in range(ROUNDS):
        play(8)
        before = take_copy()
        transaction, statements = play(rng.choice([2, 4, 12]))
        after = take_copy()
        if after == before:
            continue
        _, later_statements = play(rng.choice([0, 0, 3]))
        present = take_copy()
        try:
            undo(transaction)
        except CannotUndo as refusal:
            assert take_copy() == present
            assert refusal.problems and all(each.subject and each.reason for each in refusal.problems)
            assert present != after, f"Nothing stood in the way of undoing {statements}. {refusal}"
            continue
        undone += 1
        for table, rows in take_copy().items():
            # The transaction's rows are as they were before it, and the later writes to other rows are kept.
            added, removed = {*after[table]} - {*before[table]}, {*before[table]} - {*after[table]}
            assert added <= {*present[table]}, (statements, later_statements)
            assert rows == sorted({*present[table]} - added | removed), (statements, later_statements)
    assert undone >= ROUNDS / 3

    for time in rng.sample(list(copies), 8):
        assert copy_of(db, f"rowcast.rows_at(null::{{table}}, '{time}')") == copies[time]
