from concurrent.futures import ThreadPoolExecutor

import pytest
from psycopg import errors

from tests.support.waiting import wait_for


def batch(connection, after=None, size=2):
    return connection.execute("select * from rowcast.backfill_batch('t', %s, %s)", (after, size)).fetchone()


def walk(connection):
    counts, after = [], None
    while (done := batch(connection, after)).row_count:
        counts.append(done.row_count)
        after = done.last_key
    return counts


def test_snapshots_follow_the_tables_options(db, take):
    db.execute(
        r"""create table t (a text, b int, t text, card text, token text, doc json, primary key (a, b));
            insert into t select 'it''s', n, 'shop' || n % 2, 'x', 'y' from generate_series(8, 12) n;
            update t set doc = '"\u0000"' where b = 12;
            select rowcast.track('t', store_column => 't', exclude => '{card}')"""
    )
    assert walk(db) == [2, 2, 1]
    events = take()
    assert [(e.type, e.resource_id, e.store_id, e.truncated) for e in events] == [
        ("t.snapshot", f'["it\'s", {n}]', f"shop{n % 2}", n == 12) for n in range(8, 13)
    ]
    assert events[0].data == {"a": "it's", "b": 8, "t": "shop0", "token": "[redacted]", "doc": None}


def test_a_key_of_an_extensions_type_is_walked_in_its_own_order(db, take):
    db.execute("create extension citext; create table t (id citext primary key)")
    db.execute("insert into t values ('a'), ('B'), ('c'), ('D'), ('e'); select rowcast.track('t')")
    walk(db)
    assert [e.resource_id for e in take()] == list("aBcDe")


def test_a_row_whose_key_moves_does_not_carry_the_cursor_off(db, connect, take):
    db.execute(
        "create table t (id int primary key); insert into t values (1), (2), (3); select rowcast.track('t')"
    )
    filler = connect()
    waiting = f"select pg_blocking_pids({filler.info.backend_pid}) <> '{{}}'"
    with ThreadPoolExecutor() as pool, db.transaction():
        db.execute("update t set id = 100 where id = 2")
        walking = pool.submit(walk, filler)
        wait_for(lambda: db.execute(waiting).fetchone()[0])
    walking.result()
    assert [e.resource_id for e in take() if e.type == "t.snapshot"] == ["1", "3", "100"]


def test_a_table_that_cannot_be_walked_is_refused(db):
    db.execute("create table t (token text primary key, n int)")
    for change, words in [("select", "not tracked"), ("select rowcast.track('t')", "no key")]:
        db.execute(change)
        with pytest.raises(errors.InvalidParameterValue, match=words):
            batch(db)
