import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from rowcast.adapters.postgres import connection_checks
from rowcast.adapters.postgres.connection_checks import connection_faults, shares_sessions
from rowcast.adapters.postgres.migrator import migrate
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

pytestmark = pytest.mark.anyio


async def faults(url, listen_url=None, **options):
    return "\n".join(await connection_faults(Settings(database_url=url, listen_url=listen_url), **options))


async def test_a_transaction_pooler_needs_a_direct_url_for_workers(database_url, pgbouncer):
    pooled = pgbouncer(database_url)
    assert "also set ROWCAST_LISTEN_URL" in await faults(pooled)
    assert "ROWCAST_LISTEN_URL leads to a pooler" in await faults(pooled, pooled)
    assert await faults(pooled, database_url) == ""
    assert await faults(pooled, for_worker=False) == ""


@pytest.mark.parametrize("round_robin", [False, True])
@pytest.mark.parametrize("other_clients", [1, 2, 3])
async def test_a_transaction_pooler_is_found_while_others_use_it(
    database_url, pgbouncer, monkeypatch, round_robin, other_clients
):
    pooled = pgbouncer(database_url, round_robin=round_robin)
    connect = connection_checks.connect

    async def connect_after_other_traffic(url):
        # Grows the pool, and leaves its backends in another order than it found them.
        others = [psycopg.connect(url) for _ in range(other_clients)]
        for client in others:
            client.execute("select")
        for client in others:
            client.commit()
            client.close()
        return await connect(url)

    monkeypatch.setattr(connection_checks, "connect", connect_after_other_traffic)
    assert await shares_sessions(pooled)


async def test_a_direct_connection_and_a_session_pooler_are_fine(database_url, pgbouncer):
    assert await faults(database_url) == ""
    assert await faults(pgbouncer(database_url, "session")) == ""


async def test_a_listen_url_must_reach_the_same_database(database_url, make_database):
    assert "another database" in await faults(database_url, make_database())
    missing = make_conninfo(database_url, dbname="missing")
    assert "ROWCAST_LISTEN_URL can't be reached" in await faults(database_url, missing)


async def test_a_read_only_session_is_named(database_url):
    read_only = make_conninfo(database_url, options="-c default_transaction_read_only=on")
    assert "default_transaction_read_only" in await faults(read_only)


async def test_a_standby_is_refused(private_postgres, make_postgres, cli):
    migrate(private_postgres.url)
    standby = make_postgres(standby_of=private_postgres)
    assert "ROWCAST_LISTEN_URL leads to a standby" in await faults(private_postgres.url, standby.url)
    assert "ROWCAST_DATABASE_URL leads to a standby" in await faults(standby.url)
    with pytest.raises(Unavailable, match="standby"):
        migrate(standby.url)
