import pytest
from psycopg import errors


@pytest.fixture(autouse=True, params=["as tracked", "altered"])
def table(db, request):
    db.execute("create table t (id int, shop text); select rowcast.track('t')")
    if request.param == "altered":
        db.execute("alter table t add token text")


def test_an_actor_and_store_last_one_transaction(db, take, owner):
    write = "insert into t values (1); select rowcast.emit('a.b')"
    db.execute(f"select rowcast.set_actor('user:42', 'Ada'), rowcast.set_store('acme'); {write}")
    db.execute(f"set local rowcast.actor = 'system:cron'; set local rowcast.store = 'beta'; {write}")
    db.execute(write)
    claims = [("user:42", "Ada", "acme"), ("system:cron", None, "beta"), (f"db:{owner}", None, "default")]
    assert [(e.actor, e.actor_name, e.store_id) for e in take()] == [claim for claim in claims for _ in "ab"]


def test_an_actor_comes_from_jwt_claims_that_have_a_subject(db, take, owner):
    useless = ["", "{", "[]", '{"sub": null}', '{"sub": ""}', r'{"a": "\u0000"}', "[" * 100_000]
    for claims in ['{"sub": "ada"}', *useless]:
        db.execute("select set_config('request.jwt.claims', %s, false)", (claims,))
        db.execute("insert into t values (1)")
    assert [e.actor for e in take()] == ["user:ada"] + [f"db:{owner}"] * len(useless)


def test_a_depth_counts_under_any_actor_if_it_is_usable(db, take):
    for actor, depth in [("flow:1", "3"), ("user:1", "3"), ("flow:1", "many"), ("flow:1", "99999")]:
        db.execute(
            f"set local rowcast.actor = '{actor}'; set local rowcast.depth = '{depth}'; "
            "insert into t values (1)"
        )
    assert [e.depth for e in take()] == [3, 3, None, None]


def test_an_unusable_store_is_unassigned(db, take):
    db.execute(
        f"set local rowcast.store = '{'é' * 101}'; insert into t values (1); select rowcast.emit('a.b')"
    )
    db.execute("select rowcast.track('t', store_column => 'shop'), rowcast.set_store('acme'); truncate t")
    db.execute(
        "select rowcast.set_store('acme'); insert into t values (1, null), (2, ''), (3, repeat('x', 201))"
    )
    assert [e.store_id for e in take()] == ["unassigned"] * 6
    with pytest.raises(errors.InvalidParameterValue, match="200 bytes"):
        db.execute("select rowcast.set_store(repeat('x', 201))")


def test_a_row_that_changes_store_leaves_one_and_enters_the_other(db, take):
    db.execute(
        "insert into t values (1, 'a'); select rowcast.track('t', store_column => 'shop', ignore => '{shop}')"
    )
    take()
    db.execute("update t set shop = 'b'; update t set id = 2")
    assert [(e.store_id, e.type, e.data["shop"], e.previous) for e in take()] == [
        ("a", "t.deleted", "a", {}),
        ("b", "t.created", "b", {}),
        ("b", "t.updated", "b", {"id": 1}),
    ]


def test_mute_lasts_one_transaction(db, take):
    db.execute("select rowcast.mute(); insert into t values (1); truncate t; select rowcast.emit('a.b')")
    db.execute("begin; savepoint s; select rowcast.mute(); rollback to s; insert into t values (2); commit")
    db.execute(
        "select rowcast.mute(); select set_config('rowcast.muted', current_setting('rowcast.muted'), false)"
    )
    db.execute("insert into t values (3)")
    assert [e.data["id"] for e in take()] == [2, 3]
