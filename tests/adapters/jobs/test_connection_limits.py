import psycopg
from msgspec.structs import replace
from psycopg.rows import namedtuple_row

from rowcast.adapters.postgres.migrator import migrate
from tests.adapters.shop import add_orders, deliveries, subscribe, track_orders
from tests.support.waiting import wait_for


def test_a_worker_fits_its_roles_connection_limit_or_says_what_it_needs(
    private_postgres, settings, receiver, make_cli
):
    url = private_postgres.create_database("shop")
    migrate(url)
    cli = make_cli(replace(settings, database_url=url))
    with (
        psycopg.connect(private_postgres.url, autocommit=True) as superuser,
        psycopg.connect(url, autocommit=True, row_factory=namedtuple_row) as db,
    ):
        track_orders(db)
        for _ in range(40):
            subscribe(db, receiver.url)
        superuser.execute(f'alter role "{db.info.user}" connection limit 4')
        assert "needs 5 connections" in cli("worker", status=1).stderr

        # This test's own connection is one of the eight.
        superuser.execute(f'alter role "{db.info.user}" connection limit 8')
        refusals = private_postgres.log.read_text().count("too many connections")
        worker = cli.start("worker")
        add_orders(db, 1, 10)
        wait_for(lambda: len(deliveries(db, "delivered")) == 400)
    assert private_postgres.log.read_text().count("too many connections") == refusals
    assert worker.output.count("Worker ready") == 1
