"""Timeouts that the URL, the environment or the database's owner have set."""

import psycopg
import pytest
from msgspec.structs import replace
from psycopg import sql
from psycopg.conninfo import make_conninfo

from rowcast.adapters.postgres.database import connect, fetch_value, open_database
from rowcast.adapters.postgres.migrator import migrate, schema_transaction
from rowcast.adapters.postgres.urls import checked_url
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings
from tests.adapters.shop import add_orders, subscribe, track_orders

LONGER_THAN_THE_LIMIT = b"select pg_sleep(0.6)"


def set_default(db, name, value):
    db.execute(
        sql.SQL("alter database {} set {} = {}").format(*map(sql.Identifier, (db.info.dbname, name)), value)
    )


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("in_url", "in_environment", "expected"), [(None, None, 5), (30, None, 30), (None, 20, 20), (30, 20, 30)]
)
async def test_a_given_connect_timeout_is_used(database_url, monkeypatch, in_url, in_environment, expected):
    monkeypatch.delenv("PGCONNECT_TIMEOUT", raising=False)
    if in_environment:
        monkeypatch.setenv("PGCONNECT_TIMEOUT", str(in_environment))
    url = make_conninfo(database_url, connect_timeout=in_url, keepalives_idle=77)
    async with (
        await connect(url) as direct,
        open_database(Settings(database_url=url)) as database,
        database.connection() as pooled,
    ):
        assert database.timeout >= expected
        for connection in direct, pooled:
            used = connection.info.get_parameters()
            assert (used["connect_timeout"], used["keepalives_idle"]) == (str(expected), "77")


def test_a_connect_timeout_that_is_no_number_is_named():
    with pytest.raises(InvalidInput, match="connect_timeout must be a whole number"):
        checked_url("postgresql://db/shop?connect_timeout=30s", "--database-url")


@pytest.mark.anyio
@pytest.mark.parametrize("pooler", [None, "session", "transaction"])
async def test_transactions_outlast_the_application_s_transaction_timeout(
    db, database_url, pgbouncer, pooler
):
    if db.info.server_version < 170000:
        pytest.skip("transaction_timeout needs PostgreSQL 17: make test-matrix runs these")
    set_default(db, "transaction_timeout", "400ms")
    url = pgbouncer(database_url, pooler) if pooler else database_url
    with schema_transaction(url) as connection:
        connection.execute(LONGER_THAN_THE_LIMIT)
    async with open_database(Settings(database_url=url)) as database, database.connection() as pooled:
        async with pooled.transaction():
            await pooled.execute(LONGER_THAN_THE_LIMIT)
        assert await fetch_value(pooled, b"show transaction_timeout") == ("400ms" if pooler else "0")
    with psycopg.connect(url) as application, pytest.raises(psycopg.errors.TransactionTimeout):
        application.execute(LONGER_THAN_THE_LIMIT)


def test_a_session_pooler_may_reset_each_session_that_it_takes_back(
    db, database_url, pgbouncer, settings, receiver, drain, make_worker
):
    migrate(database_url)
    track_orders(db)
    subscribe(db, receiver.url)
    set_default(db, "default_transaction_isolation", "serializable")
    # PgBouncer runs DISCARD ALL on a session that its client has left, so the worker gets reset ones.
    pooled = replace(settings, database_url=pgbouncer(database_url, "session"))
    add_orders(db, 1)
    drain(pooled)
    make_worker(pooled)
    add_orders(db, 2)
    assert [request.json()["subject"] for request in receiver.wait_for(2)] == ["order/1", "order/2"]
