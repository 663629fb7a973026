"""A tracked table that a logical replication subscription writes to."""

import psycopg
import pytest

from rowcast.adapters.postgres.migrator import migrate
from tests.support.waiting import wait_for

TABLES = """create table orders (id int primary key, status text, pan text);
            create table visits (id int primary key) partition by list (id);
            create table visits_1 partition of visits for values in (1)"""
CONFIG = """
[[tables]]
name = "orders"
exclude = ["pan"]
ignore = ["status"]
"""


@pytest.fixture
def postgres(make_postgres):
    return make_postgres(settings={"wal_level": "logical", "wal_retrieve_retry_interval": "100ms"})


@pytest.fixture
def database_url(postgres):
    url = postgres.create_database("replica")
    migrate(url)
    return url


@pytest.fixture
def publisher(postgres, db):
    url = postgres.create_database("publisher")
    with (
        psycopg.connect(url, autocommit=True) as publisher,
        psycopg.connect(postgres.url, dbname="publisher", autocommit=True) as source,
        psycopg.connect(postgres.url, dbname="replica", autocommit=True) as target,
    ):
        publisher.execute(TABLES)
        db.execute(TABLES)
        publisher.execute("create publication shop for table orders, visits")
        # Within one cluster, a subscription that made its own slot would wait for itself.
        source.execute("select pg_create_logical_replication_slot('shop', 'pgoutput')")
        target.execute(
            f"""create subscription shop connection '{postgres.url}?dbname=publisher' publication shop
                with (create_slot = false, copy_data = false)"""
        )
        yield publisher


def test_doctor_names_it_and_its_cure_lasts(db, publisher, take, faults, cli, tmp_path):
    db.execute("create table local (id int); select rowcast.track('local'), rowcast.track('visits')")
    db.execute("select rowcast.track('orders', exclude => '{pan}')")
    publisher.execute("insert into orders values (1)")
    wait_for(lambda: db.execute("table orders").fetchone())
    assert take() == []
    assert "public.orders: It is fed by logical replication" in cli("doctor", status=1).stdout
    assert [each.table_name for each in faults()] == ["public.orders", "public.visits"]

    for each in faults():
        db.execute(each.cure)
    db.execute("create table visits_2 partition of visits for values in (2)")
    db.execute("select rowcast.cover_partitions()")
    db.execute("create table visits_3 partition of visits for values in (3); select rowcast.track('visits')")
    (tmp_path / "rowcast.toml").write_text(CONFIG)
    cli("apply", str(tmp_path / "rowcast.toml"))
    assert faults() == []

    publisher.execute("insert into orders values (2, 'open', 'HUSH'); insert into visits values (1)")
    publisher.execute(
        "update orders set id = 3 where id = 2; delete from orders where id = 3; truncate orders"
    )
    wait_for(lambda: not db.execute("table orders").fetchone())
    assert [(e.type, e.data, e.previous) for e in take()] == [
        ("orders.created", {"id": 2, "status": "open"}, {}),
        ("visits.created", {"id": 1}, {}),
        ("orders.updated", {"id": 3, "status": "open"}, {"id": 2}),
        ("orders.deleted", {"id": 3, "status": "open"}, {}),
        ("orders.truncated", {}, {}),
    ]
