"""Runs the SQL and the commands of docs/history.md, and looks for the output that it shows."""

import re
import shlex
from pathlib import Path

from tests.support.waiting import wait_for

GUIDE = (Path(__file__).parents[4] / "docs/history.md").read_text()


def test_the_guide_finds_the_bad_write_and_undoes_it(db, cli, worker):
    transaction, printed, results = "", "", []
    for language, block in re.findall(r"```(\w+)\n(.*?)```", GUIDE, re.DOTALL):
        block = block.replace("88213", transaction)
        if language == "sql":
            results.append(db.execute(block))
            wait_for(lambda: not db.execute("select from rowcast.inbox").rowcount)
            (transaction,) = db.execute(
                "select transaction_id from rowcast.events order by id desc"
            ).fetchone()
        elif language == "sh":
            runs = [cli(*shlex.split(line)[1:], input="y\n") for line in block.splitlines()]
            assert all("cake" in run.stdout for run in runs)
            printed = runs[-1].stdout + runs[-1].stderr
        else:
            # Times, ids and the typed answer differ from the guide's.
            for line in re.sub(r"Jun 01 \S+|01JW.*|88240\.|(?<=: )y", "", block).splitlines():
                assert line.strip() in printed
    assert [(sku, str(was), str(now)) for sku, was, now in results[-1]] == [
        ("cake", "6.00", "3.00"),
        ("tea", "4.50", "3.00"),
    ]
    assert db.execute("select amount::text from prices order by sku").fetchall() == [("6.00",), ("4.50",)]

    wait_for(lambda: not db.execute("select from rowcast.inbox").rowcount)
    last = db.execute("select actor, context, transaction_id from rowcast.events order by id desc").fetchone()
    assert last[:2] == ("system:cli", {"undoOf": transaction})
    refusal = cli("undo", "--transaction", transaction, "--yes", status=1).stderr
    assert refusal.count("it has changed since, in amount") == 2
    cli("undo", "--transaction", last.transaction_id, input="n\n", status=1)
    assert db.execute("select amount::text from prices order by sku").fetchall() == [("6.00",), ("4.50",)]
