"""The application's migrations, run after tracking and while its connections stay open."""

import subprocess

import psycopg
import pytest


def test_columns_come_and_go_without_tracking_again(db, connect, take):
    db.execute("create table t (id int primary key, a int, b int); select rowcast.track('t')")
    writer = connect()
    writer.execute("insert into t values (0, 1, 1); update t set b = 2")
    take()
    for change, expected in [
        ("add c text default 'x'", {"a": 1, "b": 2, "c": "x"}),
        ("alter a type text", {"a": "1", "b": 2, "c": "x"}),
        ("rename b to d", {"a": "1", "d": 2, "c": "x"}),
        ("drop c", {"a": "1", "d": 2}),
        ("add e int generated always as (d * 2) stored", {"a": "1", "d": 2, "e": 4}),
    ]:
        db.execute(f"alter table t {change}")
        writer.execute("update t set id = id + 1")
        (event,) = take()
        assert (event.changed, event.data) == (["id"], {"id": int(event.resource_id), **expected})


def test_a_renamed_table_keeps_its_resource(db, take, faults):
    db.execute("create table t (id int); select rowcast.track('t'); insert into t values (1)")
    db.execute("alter table t rename to u; insert into u values (1)")
    db.execute("create schema old; alter table u set schema old; insert into old.u values (1)")
    db.execute("alter schema old rename to shop; insert into shop.u values (1)")
    assert [(e.type, e.table_name) for e in take()] == [
        ("t.created", name) for name in ("public.t", "public.u", "old.u", "shop.u")
    ]
    assert faults() == []


def test_a_table_that_moves_leaves_nothing_in_its_old_schema(make_role, take):
    app = make_role("admin")
    app.execute(
        """create schema old; create table old.t (id int, card text);
           select rowcast.track('old.t', exclude => '{card}');
           create schema new; alter table old.t set schema new; drop schema old;
           alter table new.t rename card to pan; insert into new.t values (1, 'CARD')"""
    )
    assert [e.data for e in take()] == [{"id": 1}]


def test_300_columns(db, take):
    db.execute(
        f"create table t ({', '.join(f'c{n} int default 0' for n in range(300))}); select rowcast.track('t')"
    )
    db.execute("insert into t default values; update t set c299 = 1, c30 = 1, c4 = 1")
    created, updated = take()
    assert len(created.data) == 300
    assert (updated.changed, updated.previous) == (["c299", "c30", "c4"], {"c299": 0, "c30": 0, "c4": 0})


def test_virtual_columns_are_left_out(db, take, faults):
    if db.info.server_version < 180000:
        pytest.skip("virtual columns came with PostgreSQL 18")
    db.execute(
        "create table t (a int, token int generated always as (a * 2) virtual); select rowcast.track('t')"
    )
    db.execute(
        "insert into t values (1); alter table t add c int generated always as (a) virtual; "
        "update t set a = 2"
    )
    assert [e.data for e in take()] == [{"a": 1}, {"a": 2}]
    assert faults() == []


@pytest.fixture
def marked(db):
    db.execute(
        """create table t (id int, shop text, card text, pin text, note text, title text default 'hello');
           select rowcast.track('t', key => '{id}', store_column => 'shop', exclude => '{card}',
           redact => '{pin}');
           insert into t values (1, 'acme', 'CARD', 'PIN', 'hello')"""
    )


def swap(a, b):
    return f"alter table t rename {a} to x; alter table t rename {b} to {a}; alter table t rename x to {b}"


def assert_captured_as_before(writer, events):
    writer.execute("insert into t select * from t limit 1")
    event = events()[-1]
    assert (event.store_id, event.resource_id) == ("acme", "1")
    assert "CARD" not in str(event)
    assert "PIN" not in str(event)
    assert event.data["title"] == "hello"


@pytest.mark.parametrize(
    "change",
    [
        "alter table t rename card to x; alter table t rename pin to y",
        "alter table t rename id to x; alter table t rename shop to y",
        "alter table t alter card type varchar(9); alter table t rename card to x; "
        "alter table t add card text",
        swap("card", "note"),
        swap("pin", "note"),
        swap("shop", "note"),
    ],
)
@pytest.mark.usefixtures("marked")
def test_options_follow_renamed_columns(db, take, faults, change):
    db.execute(change)
    assert_captured_as_before(db, take)
    assert all("was renamed to" in fault.fault for fault in faults())
    db.execute(faults()[0].cure)
    assert faults() == []
    assert_captured_as_before(db, take)


@pytest.mark.usefixtures("marked")
def test_a_snapshot_from_before_the_change_is_not_fooled(db, connect, take):
    writer = connect()
    writer.execute("set timezone = 'Asia/Tokyo'; begin isolation level repeatable read; select 1")
    db.execute(swap("card", "note") + "; alter table t add at timestamptz default '2024-01-01Z'")
    writer.execute("insert into t values (1, 'acme', 'CARD', 'PIN', 'hello'); commit")
    assert take()[-1].data == {
        "id": 1,
        "shop": "acme",
        "pin": "[redacted]",
        "title": "hello",
        "at": "2024-01-01T00:00:00+00:00",
    }
    assert_captured_as_before(writer, take)


def test_a_snapshot_from_before_tracking_still_records(db, connect, take):
    db.execute("create table t (id int primary key, card text)")
    writer = connect()
    writer.execute("begin isolation level repeatable read; select 1")
    db.execute("select rowcast.track('t', exclude => '{card}')")
    writer.execute("insert into t values (1, 'CARD'); commit")
    db.execute("alter table t rename card to x")
    writer.execute("insert into t values (2, 'CARD')")
    assert [(e.data, e.table_name) for e in take()] == [({"id": 1}, "public.t"), ({"id": 2}, "public.t")]


@pytest.mark.usefixtures("marked")
def test_named_columns_can_be_dropped(db, take, faults):
    db.execute(
        "alter table t drop id, drop shop, drop card, drop pin, drop title; "
        "select rowcast.set_store('other'); delete from t"
    )
    event = take()[-1]
    assert (event.store_id, event.resource_id, event.data) == ("unassigned", None, {"note": "hello"})
    assert [fault.fault for fault in faults()] == [
        "The key column id is gone, so events have no resource id",
        "The store column shop is gone, so events go to the store unassigned",
    ]


def test_a_renamed_primary_key_is_followed(db, take, faults):
    db.execute("create table t (id int primary key); select rowcast.track('t'); alter table t rename id to n")
    db.execute("insert into t values (7)")
    assert [e.resource_id for e in take()] == ["7"]
    assert [fault.fault for fault in faults()] == ["The key was (id), and is now (n)"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("alter table t disable trigger user", "is disabled"),
        ('alter table t enable replica trigger "!rowcast_1"', "is disabled"),
        ('drop trigger "!rowcast_1" on t', "trigger is missing"),
        ("create table u as table t; drop table t; alter table u rename to t", "trigger is missing"),
        (
            "create table u as table t; alter table t rename to old; alter table u rename to t",
            "went with the table",
        ),
    ],
)
@pytest.mark.usefixtures("marked")
def test_a_lost_trigger_is_a_fault_whose_cure_keeps_the_options(db, take, faults, change, words):
    db.execute(change)
    fault = faults()[0]
    assert fault.table_name == "public.t"
    assert words in fault.fault
    db.execute(fault.cure)
    assert faults() == []
    take()
    assert_captured_as_before(db, take)


@pytest.mark.usefixtures("marked")
def test_a_dropped_table_can_be_forgotten(db, faults):
    db.execute("drop table t")
    (fault,) = faults()
    db.execute(fault.cure)
    assert faults() == db.execute("table rowcast.tracked_tables").fetchall() == []


def test_tracking_survives_a_dump_and_restore(db, database_url, make_database, postgres_binaries):
    db.execute(
        """create table t (gone int, id int primary key, card text, note text); alter table t drop gone;
           insert into t values (1, 'CARD', 'hello'); select rowcast.track('t', exclude => '{card}')"""
    )
    db.execute(swap("card", "note"))
    copy = make_database()
    dump = subprocess.run(
        [postgres_binaries / "pg_dump", database_url], check=True, capture_output=True
    ).stdout
    restore = [postgres_binaries / "psql", "-Xq1", "-v", "ON_ERROR_STOP=1", copy]
    subprocess.run(restore, input=dump, check=True, stdout=subprocess.DEVNULL)
    with psycopg.connect(copy) as restored:
        restored.execute("alter table t rename note to pan; delete from t")
        assert restored.execute("select data::jsonb from rowcast.inbox").fetchall() == [({"id": 1},)]


def test_the_generated_function_does_the_work_whenever_it_fits(db, take):
    db.execute(
        "create table t (id int primary key, token text); select rowcast.track('t'); insert into t values (1)"
    )
    db.execute("alter function rowcast.describe_write rename to out_of_order")

    def needs_the_general_function():
        take(faults=True)
        db.execute("update t set id = id + 1")
        return bool(take(faults=True)[0].fault)

    def refresh():
        return db.execute("select rowcast.refresh_captures()").fetchone()[0]

    db.execute("alter table t add note text")
    assert (needs_the_general_function(), refresh()) == (False, 0)
    for change in ("add at timestamptz", "add password text", "rename token to code"):
        db.execute(f"alter table t {change}")
        assert (needs_the_general_function(), refresh(), needs_the_general_function()) == (True, 1, False)
