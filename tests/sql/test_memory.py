"""However far a value expands, it costs neither the other columns nor the backend's memory."""

import re
from pathlib import Path

import pytest

MOST_MEGABYTES = 200


def numbers(number, count=3000):
    return f"'[' || repeat('{number}, ', {count}) || '0]'"


def nested(levels, value):
    return nested(levels - 1, [value]) if levels else value


DROPPED = "dropped"
# The type, an expression for a value of it, and what the event holds.
EXPANDING = {
    "large exponents": ("jsonb", numbers("1e131071"), DROPPED),
    "large exponents in a small row": ("jsonb", numbers("1e131071", 240), DROPPED),
    "small exponents": ("jsonb", numbers("0e-16383", 30_000), DROPPED),
    "exponents in json": ("json", numbers("1e131071"), DROPPED),
    "exponents in an array": (
        "numeric[]",
        "array_fill(0, '{25}') || array_fill(1e131071, '{3000}')",
        [0] * 25,
    ),
    "exponents in a composite": ("wrapper", f"row({numbers('1e131071')})", DROPPED),
    "exponents in ranges": ("numrange[]", "array_fill(numrange(0, 1e131071), '{2000}')", DROPPED),
    "exponents in a multirange": (
        "nummultirange",
        "select range_agg(numrange(n * 1e131000, n * 1e131000, '[]')) from generate_series(1, 1000) n",
        DROPPED,
    ),
    "exponents nested too deeply to convert": (
        "jsonb",
        f"repeat('[', 9000) || {numbers('1e131071')} || repeat(']', 9000)",
        nested(63, "[truncated]"),
    ),
    "many members": ("json", numbers(1, 3_000_000), ("[" + "1, " * 400)[:1000]),
    "many members just under the limit": ("json", "'[' || repeat('1,', 250000) || '1]'", [1] * 25),
    "few members in long json": ("json", "json_build_object('a', repeat('x', 5000000))", {"a": "x" * 1000}),
    "many bits": ("varbit", "repeat('1', 9000000)", "1" * 1000),
    "many members in jsonb": ("jsonb", numbers("true", 2_000_000), [True] * 25),
    "many nulls": ("int[]", "array_fill(null::int, '{8000000}')", [None] * 25),
    "many nulls in a domain": ("list", "array_fill(null::int, '{8000000}')", [None] * 25),
    "many nulls in two dimensions": ("int[]", "array_fill(null::int, '{2, 4000000}')", DROPPED),
    "a large value at depth": (
        "jsonb",
        "repeat('[', 60) || to_json(repeat('x', 4000000)) || repeat(']', 60)",
        nested(60, "x" * 1000),
    ),
    "long text": ("text", "repeat(chr(1), 40000000)", "\x01" * 1000),
    "long bytes": ("bytea", "repeat('a', 40000000)", "\\x" + "61" * 499),
}


@pytest.fixture
def peak_megabytes(connect):
    """Runs statements on a new backend, and gives the most memory that it ever held."""

    def run(statements):
        backend = connect()
        process = Path(f"/proc/{backend.info.backend_pid}")
        if not process.exists() or backend.info.dbname.encode() not in (process / "cmdline").read_bytes():
            pytest.skip("Measuring memory needs a Postgres on this Linux machine")
        backend.execute(statements)
        return int(re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text())[1]) // 1024

    return run


def test_no_value_costs_the_other_columns_or_much_memory(db, take, peak_megabytes):
    db.execute("create type wrapper as (doc jsonb); create domain list as int[]")
    for case, (kind, value, expected) in EXPANDING.items():
        db.execute(f"create table t (id int primary key, n int, v {kind})")
        db.execute(f"insert into t values (1, 0, ({value})::{kind})")
        db.execute("select rowcast.track('t', name_column => 'v', store_column => 'v')")
        assert peak_megabytes("update t set n = 1; delete from t") < MOST_MEGABYTES, case
        updated, deleted = take()
        assert (updated.changed, updated.previous["n"], updated.truncated) == (["n"], 0, True), case
        assert updated.data == deleted.data, case
        assert (updated.data["id"], updated.data["n"]) == (1, 1), case
        if expected == DROPPED:
            assert updated.data == {"id": 1, "n": 1, "_truncated": True}, case
        else:
            assert updated.data["v"] == expected, case
        db.execute("select rowcast.untrack('t'); drop table t")


@pytest.mark.parametrize("call", ["emit('a.b', doc)", "publish('bus', 'a.b', doc)"])
def test_nor_does_one_that_is_emitted_or_published(db, take, peak_megabytes, call):
    db.execute("create table docs (doc jsonb)")
    for case, (kind, value, _) in EXPANDING.items():
        if kind == "jsonb":
            db.execute(f"""insert into docs values (('{{"id": 1, "v": ' || {value} || '}}')::jsonb)""")
            assert peak_megabytes(f"select rowcast.{call} from docs") < MOST_MEGABYTES, case
            assert [(e.data["id"], e.truncated) for e in take()] == [(1, True)], case
            db.execute("truncate docs")


def test_a_change_past_the_cut_of_a_huge_value_is_seen_and_a_hidden_one_stays_hidden(db, take):
    db.execute("create table t (body text, secret text, skipped text)")
    db.execute("insert into t select x, x, x from repeat('x', 3000000) x")
    db.execute("select rowcast.track('t', redact => '{secret}', exclude => '{skipped}')")
    db.execute("update t set body = body || '', skipped = skipped || 'y'")
    db.execute("update t set body = body || 'y'; update t set secret = secret || 'y'")
    db.execute("update t set body = left(body, 1000)")
    row = {"body": "x" * 1000, "secret": "[redacted]"}
    assert [(e.data, e.previous) for e in take()] == [
        (row, {"body": "x" * 1000}),
        (row, {"secret": "[redacted]"}),
        (row, {"body": "x" * 1000}),
    ]


def test_nor_does_a_column_that_was_added_after_the_trigger_function_was_made(db, take, peak_megabytes):
    db.execute("create table t (n int); select rowcast.track('t'); alter table t add v json")
    db.execute(f"insert into t values (0, ({numbers(1, 1_500_000)})::json)")
    take()
    assert peak_megabytes("update t set n = 1") < MOST_MEGABYTES
    assert [(e.data["n"], e.data["v"][:4]) for e in take()] == [(1, "[1, ")]
