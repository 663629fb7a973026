"""Checks that the database URLs lead to a primary, and that a worker gets sessions of its own."""

from dataclasses import dataclass

import psycopg

from rowcast.adapters.postgres.database import Connection, connect, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

QUERIES = load_queries("connection_checks")
# A busy pooler may hand back the same backend by chance, but hardly this often.
POOLER_ROUNDS = 10


@dataclass(frozen=True)
class _ServerFacts:
    is_standby: bool
    is_read_only: bool
    identity: str


async def connection_faults(settings: Settings, *, for_worker: bool = True) -> list[str]:
    """What is wrong and how to fix it. Raises psycopg.OperationalError if `database_url` can't be reached."""
    server = await _describe(settings.database_url)
    faults = _write_faults("ROWCAST_DATABASE_URL", server)
    if settings.listen_url:
        faults += await _listen_url_faults(settings.listen_url, server)
    elif for_worker and await shares_sessions(settings.database_url):
        faults.append(
            "ROWCAST_DATABASE_URL leads to a pooler in transaction mode, such as PgBouncer, and a worker "
            "needs sessions of its own for LISTEN and locks. Keep it, and also set ROWCAST_LISTEN_URL to a "
            "direct connection to the same database."
        )
    return faults


async def require_writable(connection: Connection) -> None:
    (server,) = await fetch_all(connection, _ServerFacts, QUERIES["server"])
    if faults := _write_faults("ROWCAST_DATABASE_URL", server):
        raise Unavailable(faults[0])


async def _listen_url_faults(url: str, main: _ServerFacts) -> list[str]:
    try:
        server = await _describe(url)
    except psycopg.OperationalError as error:
        return [f"ROWCAST_LISTEN_URL can't be reached: {failure_reason(error)}"]
    if faults := _write_faults("ROWCAST_LISTEN_URL", server):
        return faults
    if server.identity != main.identity and not main.is_standby:
        return ["ROWCAST_LISTEN_URL leads to another database than ROWCAST_DATABASE_URL. Name the same one."]
    if await shares_sessions(url):
        return [
            "ROWCAST_LISTEN_URL leads to a pooler in transaction mode, where LISTEN and locks don't work. "
            "Point it straight at Postgres."
        ]
    return []


def _write_faults(variable: str, server: _ServerFacts) -> list[str]:
    if server.is_standby:
        return [f"{variable} leads to a standby, which is read-only. Point it at the primary."]
    if server.is_read_only:
        return [f"{variable} gives a read-only session. Turn default_transaction_read_only off for its role."]
    return []


async def _describe(url: str) -> _ServerFacts:
    async with await connect(url) as connection:
        return (await fetch_all(connection, _ServerFacts, QUERIES["server"]))[0]


async def shares_sessions(url: str) -> bool:
    """True behind a transaction pooler. It leaves no state on the pooler's connections."""
    async with await connect(url) as first:
        own = await fetch_value(first, QUERIES["backend"])
        # A pooler reports a made-up process id when a client connects.
        if own == first.info.backend_pid:
            return False
        async with await connect(url) as second:
            # A round-robin pooler gives `first` a different backend on its next query. A pooler that
            # reuses the last backend gives `second` the one that `first` has just used.
            for client in (first, first, second) * POOLER_ROUNDS:
                has_own = await fetch_value(client, QUERIES["backend"]) == own
                if has_own != (client is first):
                    return True
    return False


def failure_reason(error: psycopg.OperationalError) -> str:
    """libpq's message for a failed connection, which name the host and the user but never the password."""
    return " ".join(str(error).partition("\n")[0].removeprefix("connection failed: ").split())
