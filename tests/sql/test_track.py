"""`track`, `track_schema` and `untrack`, and their options."""

import json

import pytest
from psycopg import errors


def test_keys(db, take):
    db.execute("create table pairs (a text, b text, primary key (a, b)); create table keyless (n int)")
    db.execute("create table t (id int, code text, primary key (id) include (code))")
    db.execute("select rowcast.track_schema('public')")
    db.execute("insert into pairs values ('x:y', 'z'), ('x', 'y:z'); insert into keyless values (1)")
    db.execute("insert into t values (1, 'a'); update t set id = id + 1000")
    db.execute("select rowcast.track('t', key => '{code}'); delete from t")
    first, second, keyless, _, moved, deleted = take()
    assert [json.loads(e.resource_id) for e in (first, second)] == [["x:y", "z"], ["x", "y:z"]]
    assert keyless.resource_id is None
    assert (moved.type, moved.resource_id, moved.previous) == ("t.updated", "1001", {"id": 1})
    assert deleted.resource_id == "a"


def test_names_stay_names(db, take):
    odd = 'it\'s 100% \\ "odd" $$ $body$'
    quoted = '"' + odd.replace('"', '""') + '"'
    db.execute(
        f'create schema "Sales"; create table "Sales"."OrderItem" ("unitPrice" int, "ship to" text, '
        f"{quoted} text)"
    )
    db.execute('alter table "Sales"."OrderItem" add "end" int, add "new" int, add "data" int')
    for options in ("key", "redact", "ignore"):
        db.execute(f"select rowcast.track(%s, {options} => %s)", ('"Sales"."OrderItem"', [odd]))
        db.execute("""insert into "Sales"."OrderItem" values (1, 'a', 'b')""")
        db.execute(f"""update "Sales"."OrderItem" set "ship to" = 'c', {quoted} = 'd', "end" = 1""")
        _, event = take()
        assert (event.type, event.table_name) == ("order_item.updated", '"Sales"."OrderItem"')
        assert event.changed == ["end", odd, "ship to"]
        assert event.previous[odd] == ("[redacted]" if options == "redact" else "b")


def test_default_resources(db):
    names = {"HTTPLog": "http_log", "Café menu": "cafe_menu", "userIDs": "user_ids", "x" * 63: "x" * 63}
    names |= {"test": "test", "delivery": "delivery", "_migrations": "_migrations"}
    for name, resource in names.items():
        db.execute(f'create table "{name}" ()')
        assert db.execute("select rowcast.track(%s)", (f'"{name}"',)).fetchone().track == resource


@pytest.mark.parametrize("name", ["other.orders", '"Orders"', '"注文"', "subscription", "flow"])
def test_a_default_resource_that_collides_or_cannot_be_derived_is_refused(db, take, name):
    db.execute("create table orders (); select rowcast.track('orders'); create schema other")
    db.execute(f"create table {name} ()")
    with pytest.raises(errors.InvalidParameterValue, match="resource =>"):
        db.execute("select rowcast.track(%s)", (name,))
    db.execute("select rowcast.track(%s, resource => 'orders')", (name,))
    db.execute(f"select rowcast.track('orders'); insert into {name} default values")
    assert [e.type for e in take()] == ["orders.created"]


def test_bad_arguments_are_named(db):
    db.execute(
        "create table t (id int, token text, card text); create view v as table t; create temp table brief ()"
    )
    for arguments, field, words in [
        ("'t', exclude => '{Card}'", "exclude", "no column 'Card'"),
        ("'t', redact => '{null}'", "redact", "no column NULL"),
        ("'t', store_column => 'shop'", "store_column", "no column 'shop'"),
        ("'t', name_column => 'token'", "name_column", "excluded or redacted"),
        ("'t', key => '{card}', exclude => '{card}'", "key", "excluded or redacted"),
        ("'t', resource => 'Order.x'", "resource", "can't be a resource"),
        ("'v'", "relation", "not a table"),
        ("'brief'", "relation", "temporary"),
        ("'rowcast.inbox'", "relation", "belongs to Rowcast"),
    ]:
        with pytest.raises(errors.InvalidParameterValue, match=words) as caught:
            db.execute(f"select rowcast.track({arguments})")
        assert caught.value.diag.column_name == field
    assert db.execute("table rowcast.tracked_tables").fetchall() == []


def test_tracking_again_replaces_the_options(db, take):
    db.execute(
        "create table t (id int, code text, title text); select rowcast.track('t', exclude => '{code}')"
    )
    db.execute("insert into t values (1, 'INC-1', 'Slow')")
    db.execute("select rowcast.track('t', 'incident', number_column => 'code', name_column => 'title')")
    db.execute("insert into t values (2, 'INC-2', 'Down')")
    first, second = take()
    assert (first.type, first.data, first.number) == ("t.created", {"id": 1, "title": "Slow"}, None)
    assert (second.type, second.number, second.display_name) == ("incident.created", "INC-2", "Down")
    query = "select table_name, resource, exclude, enabled from rowcast.tracked_tables"
    assert db.execute(query).fetchall() == [("public.t", "incident", [], True)]


def test_track_schema_keeps_options_and_what_was_left_out(db, faults):
    db.execute(
        "create table a (card text); create table b (); select rowcast.track('a', exclude => '{card}')"
    )
    assert db.execute("select * from rowcast.track_schema('public')").fetchall() == [
        ("public.a", "a"),
        ("public.b", "b"),
    ]
    db.execute("select rowcast.untrack('b'); create table c ()")
    assert [fault.table_name for fault in faults()] == ["public.c"]
    db.execute("select rowcast.track_schema('public')")
    assert db.execute("select resource, exclude from rowcast.tracked_tables").fetchall() == [
        ("a", ["card"]),
        ("c", []),
    ]
    db.execute("select rowcast.untrack('a'); select rowcast.untrack('c'); create table d ()")
    assert faults() == []
    assert len(db.execute("select rowcast.track_schema('public')").fetchall()) == 4


def test_many_tables_are_tracked_on_one_connection(db, take):
    for n in range(12):
        db.execute(f"create table t{n} (id int primary key, {'token' if n % 2 else 'note'} text)")
    for _ in range(2):
        assert len(db.execute("select rowcast.track_schema('public')").fetchall()) == 12
    for n in range(12):
        db.execute(f"insert into t{n} values (1); select rowcast.untrack('t{n}')")
    assert [e.resource for e in take()] == [f"t{n}" for n in range(12)]


def test_untrack_leaves_nothing_behind(db, take):
    db.execute("create table t (id int, token text)")
    objects = "select count(*) from pg_depend"
    before = db.execute(objects).fetchone()
    db.execute("select rowcast.track('t')")
    assert db.execute("select rowcast.untrack('t')").fetchone().untrack
    assert not db.execute("select rowcast.untrack('t'::regclass)").fetchone().untrack
    db.execute("insert into t values (1); truncate t")
    assert take() == []
    assert db.execute(objects).fetchone() == before
    with pytest.raises(errors.UndefinedTable):
        db.execute("select rowcast.untrack('nothing')")


@pytest.mark.parametrize("call", ["track('t', 'other')", "untrack('t')"])
def test_a_busy_table_is_given_up_on(db, connect, take, call):
    db.execute("create table t (id int); select rowcast.track('t')")
    writer = connect()
    with writer.transaction():
        writer.execute("insert into t values (1)")
        with pytest.raises(errors.LockNotAvailable, match=r"public\.t"):
            db.execute(f"select rowcast.{call}")
    writer.execute("insert into t values (2)")
    assert [e.type for e in take()] == ["t.created"] * 2
