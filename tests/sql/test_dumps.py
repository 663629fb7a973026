"""Dumps that hold only part of an installation, and test cleaners that empty Rowcast's tables."""

import subprocess

import psycopg
import pytest

from rowcast.adapters.postgres.migrator import migrate
from rowcast.api.operations.operator.doctor import diagnose

PEOPLE = """create table people (id int primary key, name text, ssn text);
            select rowcast.track('people', exclude => '{ssn}')"""
ROWCAST_TABLES = "select 'rowcast.' || tablename from pg_tables where schemaname = 'rowcast' order by 1"


@pytest.fixture
def copy_database(postgres_binaries):
    def copy(source, target, *options):
        dump = subprocess.run(
            [postgres_binaries / "pg_dump", *options, source], check=True, capture_output=True
        )
        load = [postgres_binaries / "psql", "-Xq1", "-v", "ON_ERROR_STOP=1", target]
        subprocess.run(load, input=dump.stdout, check=True, stdout=subprocess.DEVNULL)

    return copy


def test_a_schema_only_dump_keeps_each_tables_options(
    db, database_url, make_database, copy_database, take, faults, cli, drain, receiver
):
    original = make_database()
    migrate(original)
    with psycopg.connect(original) as connection:
        connection.execute(PEOPLE)
    db.execute("drop schema rowcast cascade")
    copy_database(original, database_url, "--schema-only")

    db.execute("create table pets (id int primary key, ssn text); select rowcast.track('pets')")
    db.execute("alter table people rename ssn to number")
    db.execute("insert into people values (1, 'Ann', 'HUSH'); insert into pets values (1, 'none')")
    assert [(e.type, e.data) for e in take()] == [
        ("people.created", {"id": 1, "name": "Ann"}),
        ("pets.created", {"id": 1, "ssn": "none"}),
    ]
    refused = cli("doctor", status=1)
    assert "Run `rowcast migrate`" in refused.stdout
    assert "Traceback" not in refused.stderr

    migrate(database_url)
    db.execute("alter table people rename number to ssn")
    assert faults() == []
    db.execute("select rowcast.subscribe('crm', '{people.*}', %s)", (receiver.url,))
    db.execute("delete from people")
    drain()
    assert [request.json()["type"] for request in receiver.requests] == ["people.deleted"]
    assert b"HUSH" not in receiver.requests[0].body


def test_migrating_refills_every_table_that_a_cleaner_has_emptied(db, database_url, operate):
    """This fails if a migration inserts a row that restore_missing_rows does not know."""
    db.execute(PEOPLE)
    tables = [name for (name,) in db.execute(ROWCAST_TABLES)]

    def filled():
        return [name for name in tables if db.execute(f"table {name} limit 1").rowcount]

    before = filled()
    db.execute(f"truncate {', '.join(tables)}")
    assert "Run `rowcast migrate`" in operate(diagnose)[-1].text
    listed = db.execute("select table_name, exclude, visible from rowcast.tracked_tables").fetchall()
    assert listed == [("public.people", ["ssn"], ["id", "name"])]
    migrate(database_url)
    assert filled() == before
    assert "Tracked tables: 1, all in order." in [finding.text for finding in operate(diagnose)]


def test_a_table_from_another_database_never_gets_a_local_tables_options(
    db, database_url, make_database, template, copy_database, take, faults
):
    other = make_database(template)
    with psycopg.connect(other) as connection:
        connection.execute(PEOPLE)
    db.execute(
        "create table pets (id int, name text, ssn text); select rowcast.track('pets', redact => '{name}')"
    )
    copy_database(other, database_url, "--table=people")

    db.execute("insert into people values (1, 'Ann', 'HUSH')")
    assert take() == []
    (fault,) = faults()
    assert "came from another database" in fault.fault
    db.execute(fault.cure)
    db.execute("delete from people; insert into pets values (1)")
    assert [(e.type, list(e.data)) for e in take()] == [
        ("people.deleted", ["id"]),
        ("pets.created", ["id", "ssn", "name"]),
    ]
    assert faults() == []


def test_an_older_row_does_not_bring_back_older_options(db, take):
    db.execute(
        """create table t (id int, ssn text); select rowcast.track('t');
           create table backup as table rowcast.trackings"""
    )
    db.execute(
        "select rowcast.track('t', exclude => '{ssn}', key => '{id}'); alter table t alter id set not null"
    )
    db.execute(
        "truncate rowcast.trackings; insert into rowcast.trackings overriding system value table backup"
    )
    db.execute("insert into t values (1, 'HUSH'); select rowcast.backfill_batch('t', null, 9)")
    db.execute("select rowcast.refresh_captures(); delete from t")
    assert [e.data for e in take()] == [{"id": 1}] * 3
    assert db.execute("select exclude from rowcast.tracked_tables").fetchone() == (["ssn"],)


def test_a_table_restored_alone_keeps_a_renamed_secret_in_and_is_a_fault(
    db, database_url, postgres_binaries, take, faults
):
    db.execute(PEOPLE)
    dump = subprocess.check_output([postgres_binaries / "pg_dump", "--table=people", database_url])
    db.execute("drop table people")
    subprocess.run([postgres_binaries / "psql", "-Xq", database_url], input=dump, check=True)
    db.execute("insert into people values (1, 'Ann', 'HUSH')")
    db.execute("alter table people rename name to title; alter table people rename ssn to name")
    db.execute("select rowcast.refresh_captures(); truncate rowcast.later_secrets; delete from people")
    assert [e.data for e in take()] == [{"id": 1, "name": "Ann"}, {"id": 1}]
    assert any("may have been renamed" in fault.fault for fault in faults())
    db.execute(faults()[0].cure)
    assert faults() == []


@pytest.mark.parametrize("options", [(), ("--schema-only",)])
def test_store_via_survives_a_dump(db, database_url, make_database, copy_database, take, options):
    original = make_database()
    migrate(original)
    with psycopg.connect(original) as connection:
        connection.execute("""
            create table orders (gone int, id int primary key, shop text);
            create table lines (id int primary key, order_id int references orders on delete cascade);
            select rowcast.track('orders', store_column => 'shop');
            select rowcast.track('lines', store_via => 'order_id');
            alter table orders drop gone""")
    db.execute("drop schema rowcast cascade")
    copy_database(original, database_url, *options)
    db.execute("insert into orders values (1, 'a'); insert into lines values (1, 1); delete from orders")
    assert [event.store_id for event in take()] == ["a"] * 4
