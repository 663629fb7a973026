"""Builds the indexes that `migrate` left out because their tables are large, without blocking any writer."""

import asyncio
import logging
from dataclasses import dataclass

import psycopg

from rowcast.adapters.postgres.database import Database, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.sessions import open_session

logger = logging.getLogger(__name__)
QUERIES = load_queries("indexes")
CHECK_SECONDS = 60
# A build that fails, as on a full disk, may have read its whole table first, so the waits grow.
LONGEST_WAIT_SECONDS = 3600


@dataclass(frozen=True)
class _Unbuilt:
    name: str
    drop_statement: str
    create_statement: str


async def keep_indexes_built(database: Database) -> None:
    """Runs until it is cancelled, which also ends a build that is under way."""
    wait = CHECK_SECONDS
    while True:
        wait = CHECK_SECONDS if await build_indexes(database) else min(2 * wait, LONGEST_WAIT_SECONDS)
        await asyncio.sleep(wait)


async def build_indexes(database: Database) -> bool:
    """Builds what is missing or invalid, unless another worker is doing so. Gives False after a failure."""
    try:
        async with database.connection() as connection:
            if not await fetch_all(connection, _Unbuilt, QUERIES["unbuilt"]):
                return True
        async with await open_session(database.settings) as session:
            if await fetch_value(session, QUERIES["take_turn"]):
                for index in await fetch_all(session, _Unbuilt, QUERIES["unbuilt"]):
                    logger.info("Building an index", extra={"index": index.name})
                    await session.execute(index.drop_statement.encode(), prepare=False)
                    await session.execute(index.create_statement.encode(), prepare=False)
                    logger.info("Built an index", extra={"index": index.name})
    except psycopg.Error as error:
        logger.warning("Could not build the missing indexes", extra={"sqlstate": error.sqlstate})
        return False
    return True
