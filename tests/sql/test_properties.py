"""The trigger's diff and bounding against a plain model, over generated tables and rows."""

import json
import random
from collections import Counter
from itertools import pairwise

from tests.sql import model

ALPHABET = 'ab "\\\n\x01é😀'


def text(rng, huge):
    length = rng.choice([0, 1, 1, 3, 250] + ([1200, 9000] if huge else []))
    return ("".join(rng.choices(ALPHABET, k=7)) * length)[:length]


def document(rng, huge, levels=3):
    kind = rng.choice(
        ["scalar", "text", *(["list", "object"] if levels else []), *(["wide", "deep"] if huge else [])]
    )
    if kind == "list":
        return [document(rng, False, levels - 1) for _ in range(rng.choice([0, 2, 30 if huge else 3]))]
    if kind == "object":
        return {
            key: document(rng, huge, levels - 1) for key in rng.sample(["a", "b", "é", '"'], rng.randrange(4))
        }
    if kind == "wide":
        return {f"k{n}": rng.choice([[n] * 30, "x" * 300]) for n in range(rng.choice([60, 130, 400]))}
    if kind == "deep":
        depth = rng.choice([61, 63, 64, 90])
        return json.loads("[" * depth + rng.choice(["", "1"]) + "]" * depth)
    return text(rng, huge) if kind == "text" else rng.choice([None, True, False, 0, 1, 2**70])


VALUES = {
    "int": lambda rng, huge: rng.randrange(3),
    "bigint": lambda rng, huge: 2**53 + rng.randrange(3),
    "numeric": lambda rng, huge: 10**40 + rng.randrange(3),
    "float8": lambda rng, huge: rng.choice([0, 7, "NaN", "-Infinity"]),
    "boolean": lambda rng, huge: rng.random() < 0.5,
    "date": lambda rng, huge: rng.choice(["2024-02-29", "infinity"]),
    "timestamptz": lambda rng, huge: f"2024-02-29T12:00:0{rng.randrange(2)}+00:00",
    "interval": lambda rng, huge: rng.choice(["P1D", "PT24H"]),
    "int[]": lambda rng, huge: list(range(rng.choice([0, 2, 3000 if huge else 3]))),
    "text": text,
    "varchar": text,
    "json": document,
    "jsonb": document,
}


def cases():
    """(columns, options, rows) for tables of mixed types, and one too wide for its scalars to fit."""
    rng = random.Random(1)
    for _ in range(40):
        names = rng.sample(["a", "B", "é", "z z", "_", "aa", "ab", "😀", "n", "0"], rng.randint(1, 8))
        columns = {name: rng.choice(list(VALUES)) for name in names}
        options = {
            option: [n for n in names if rng.random() < 0.1] for option in ("exclude", "redact", "ignore")
        }
        rows = [dict.fromkeys(names)]
        for _ in range(12):
            huge = rng.random() < 0.5
            chosen = rng.sample(names, rng.randint(0, len(names)))
            rows.append(
                rows[-1] | {n: VALUES[columns[n]](rng, huge) if rng.random() < 0.85 else None for n in chosen}
            )
        yield columns, options, rows
    columns = {f"c{n}": "text" for n in range(220)}
    rows = [
        dict.fromkeys(columns),
        *({name: "é" * rng.randrange(600) * 20 for name in columns} for _ in range(2)),
    ]
    yield columns, {"redact": []}, rows


def test_the_trigger_agrees_with_the_model(db, take):
    outcomes = Counter()
    for number, (columns, options, rows) in enumerate(cases()):
        table, names = f"t{number}", ", ".join(f'"{name}"' for name in columns)
        definitions = ", ".join(f'"{name}" {kind}' for name, kind in columns.items())
        db.execute(f"create table {table} ({definitions}); insert into {table} default values")
        arguments = ", ".join(f"{option} => %({option})s" for option in options)
        db.execute(f"select rowcast.track('{table}', {arguments})", options)
        if number % 3 == 1:
            # The generated function no longer fits, so the general one takes over.
            db.execute(f"alter table {table} add token text")
            rows = [row | {"token": None} for row in rows]

        update = (
            f"update {table} set ({names}) = (select {names} from jsonb_populate_record(null::{table}, %s))"
        )
        for old, new in pairwise(rows):
            db.execute(update, (json.dumps(new),))
            expected = model.update_event(old, new, **options)
            recorded = [[e.data, e.previous, e.truncated, e.changed] for e in take()]
            assert model.same(recorded, [list(expected)] if expected else []), (table, columns, options)
            outcomes["silent" if not expected else (expected[2], "_truncated" in expected[0])] += 1

    assert len(outcomes) == 4
    assert min(outcomes.values()) >= 5


def test_the_limit_is_exact(db, take):
    db.execute("create table t (v text); select rowcast.track('t')")
    fits = model.ROOM - model.size({"v": ""}) - model.size({})
    db.execute("insert into t values (repeat('x', %s)), (repeat('x', %s))", (fits, fits + 1))
    assert [e.truncated for e in take()] == [False, True]
