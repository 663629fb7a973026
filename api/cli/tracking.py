"""What `track` and `untrack` share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from psycopg.errors import Diagnostic

from rowcast.adapters.postgres.database import Connection, connect, fetch_all
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.schema import NOT_INSTALLED, is_installed
from rowcast.api.cli.output import remark
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings

QUERIES = load_queries("tracking")


@dataclass(frozen=True)
class TrackedTable:
    table_name: str
    resource: str
    key: list[str]
    exclude: list[str]
    redact: list[str]
    ignore: list[str]
    store_column: str | None
    strict: bool
    enabled: bool


@asynccontextmanager
async def owner_connection(settings: Settings) -> AsyncIterator[Connection]:
    """Uses only the public SQL interface, as a table's owner need not be Rowcast's. It prints notices."""
    async with await connect(settings.database_url) as connection:
        if not await is_installed(connection):
            raise Unavailable(NOT_INSTALLED)
        connection.add_notice_handler(_print_notice)
        yield connection


def _print_notice(notice: Diagnostic) -> None:
    remark(". ".join(filter(None, [notice.message_primary, notice.message_hint])), "yellow")


async def tracked_tables(connection: Connection) -> dict[str, TrackedTable]:
    return {
        table.table_name: table for table in await fetch_all(connection, TrackedTable, QUERIES["tracked"])
    }
