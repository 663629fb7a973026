"""The connections that a worker keeps to itself, outside the pool."""

from rowcast.adapters.postgres.database import Connection, connect
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.settings import Settings


async def open_session(settings: Settings, preparation: bytes | None = None) -> Connection:
    """A direct connection, on which locks, LISTEN, settings and prepared statements last."""
    connection = await connect(settings.direct_url)
    try:
        await connection.execute(load_queries("jobs")["prepare_session"])
        if preparation:
            await connection.execute(preparation)
    except BaseException:
        await connection.close()
        raise
    connection.prepare_threshold = 1
    return connection
