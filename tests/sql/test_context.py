import json

import pytest
from psycopg import errors

WRITE = """
    insert into t values (1); update t set id = 2; delete from t; truncate t;
    select rowcast.emit('a.b'), rowcast.publish('news', 'a.b')"""
DEEP = '{"a":' * 66 + "1" + "}" * 66


@pytest.fixture(params=["as tracked", "altered"])
def table(db, request):
    db.execute("create table t (id int); select rowcast.track('t', strict => true)")
    if request.param == "altered":
        db.execute("alter table t add token text")


def test_a_context_reaches_each_kind_of_event_and_lasts_one_transaction(db, take, table):
    db.execute(f"""select rowcast.set_context('{{"total": 1.10, "by": "Zoë"}}'); {WRITE}""")
    db.execute(WRITE)
    db.execute(f"""select rowcast.set_context('{{"a": 1}}'); select rowcast.set_context(null); {WRITE}""")
    assert [e.context for e in take()] == ['{"by": "Zoë", "total": 1.10}'] * 6 + [None] * 12


def test_a_bad_setting_is_left_out_and_fails_no_write(db, take, table):
    numbers = '{"a": [' + ",".join(["1e131071"] * 200) + "]}"
    bad = ["{", "[]", "null", '"a"', '{},"x":{}', r'{"a": "\u0000"}', r'{"a": "\ud800"}', "[" * 2000, DEEP]
    bad += ['{"a": 1e3000}', '{"a": 1e999999}', numbers, json.dumps({"a": "é" * 1021}, ensure_ascii=False)]
    for setting in [*bad, '{ "a":1e2 }']:
        db.execute("select set_config('rowcast.context', %s, false)", (setting,))
        db.execute(WRITE)
    assert [e.context for e in take()] == [None] * 6 * len(bad) + ['{"a": 100}'] * 6


def test_any_role_can_set_a_context_and_hears_why_one_is_refused(db, make_role, take):
    anyone = make_role()
    for context, reason in [
        ("[]", "JSON object"),
        (DEEP, "64 levels"),
        (json.dumps({"a": "x" * 2040}), "2049"),
    ]:
        with pytest.raises(errors.InvalidParameterValue, match=reason):
            anyone.execute("select rowcast.set_context(%s)", (context,))
    largest = json.dumps({"a": "x" * 2039})
    anyone.execute("select rowcast.set_context(%s)", (largest,))
    db.execute(f"select rowcast.set_context('{largest}'); select rowcast.emit('a.b')")
    assert [e.context for e in take()] == [largest]
