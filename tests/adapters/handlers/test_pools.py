"""Handlers' connections are reused, replaced when they die, and closed with the worker."""

import asyncio

import pytest
from psycopg.rows import dict_row

from rowcast.adapters.handlers.calling import Invoker
from rowcast.adapters.handlers.transactions import Transactions
from tests.support.waiting import wait_for


def plain(connection):
    row = connection.execute("select pg_backend_pid()").fetchone()
    connection.row_factory = dict_row
    return row[0]


async def awaited(connection):
    row = await (await connection.execute("select pg_backend_pid()")).fetchone()
    connection.row_factory = dict_row
    return row[0]


@pytest.mark.parametrize("handler", [plain, awaited])
def test_a_connection_is_reused_replaced_and_closed(db, database_url, handler):
    transactions, invoker = Transactions(), Invoker(30, 1, None)

    def backend():
        return asyncio.run(transactions.call(database_url, invoker, (b"select 1", {}), handler))

    def alive(pids):
        return db.execute("select pid from pg_stat_activity where pid = any (%s)", [list(pids)]).fetchall()

    first = {backend() for _ in range(10)}
    # The first call may make the pool grow while it is still opening its one connection.
    assert len(first) <= 2
    db.execute("select pg_terminate_backend(pid) from unnest(%s::integer[]) pid", [list(first)])
    wait_for(lambda: not alive(first))
    replacement = backend()
    assert replacement not in first

    transactions.close()
    wait_for(lambda: not alive([replacement]))
    assert backend() != replacement
    transactions.close()
