import psycopg
import pytest
from msgspec.structs import replace
from psycopg.conninfo import make_conninfo
from psycopg.rows import namedtuple_row

from rowcast.adapters.postgres.migrator import migrate
from tests.adapters.shop import add_orders, subscribe, track_orders
from tests.support.waiting import wait_for


def connect(url):
    return psycopg.connect(url, autocommit=True, row_factory=namedtuple_row)


def restart_as_standby(server):
    server.stop()
    (server.data / "standby.signal").touch()
    server.start()


@pytest.fixture
def database_url(private_postgres):
    url = private_postgres.create_database("shop")
    migrate(url)
    return url


def test_workers_and_servers_find_the_new_primary(
    private_postgres, make_postgres, database_url, settings, make_server, make_worker, receiver
):
    with connect(database_url) as db:
        track_orders(db)
        subscribe(db, receiver.url)
    first, second = private_postgres, make_postgres(standby_of=private_postgres)
    both = make_conninfo(database_url, host="127.0.0.1,127.0.0.1", port=f"{first.port},{second.port}")
    make_worker(replace(settings, database_url=both))
    api = make_server(replace(settings, database_url=both)).client()
    with connect(database_url) as db:
        add_orders(db, 1)
    receiver.wait_for(1)
    assert api.get("/readyz").status_code == 200

    restart_as_standby(first)
    assert api.get("/readyz").status_code == 503

    with connect(second.url) as admin:
        admin.execute("select pg_promote()")
    with connect(make_conninfo(database_url, port=second.port)) as db:
        add_orders(db, 2)
    wait_for(lambda: "order/2" in [request.json()["subject"] for request in receiver.requests])
    wait_for(lambda: api.get("/readyz").status_code == 200)


def test_a_lone_standby_is_not_ready_and_its_connections_are_not_kept(
    private_postgres, settings, make_server
):
    api = make_server(settings).client()
    restart_as_standby(private_postgres)
    answer = api.get("/readyz")
    assert (answer.status_code, "leads to a standby" in answer.text) == (503, True)

    with connect(private_postgres.url) as admin:

        def backends():
            return {
                row.pid for row in admin.execute("select pid from pg_stat_activity where datname = 'shop'")
            }

        before = wait_for(backends)
        # Only a new connection can follow a host name that has moved to the new primary.
        wait_for(lambda: api.get("/readyz").status_code == 503 and not before & backends())
        admin.execute("select pg_promote()")
    assert api.get("/readyz").status_code == 200
