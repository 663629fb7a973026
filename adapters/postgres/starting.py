"""What a command, a server or a worker makes sure of before it begins."""

from rowcast.adapters.postgres.connection_checks import connection_faults
from rowcast.adapters.postgres.database import connect
from rowcast.adapters.postgres.schema import require_current_schema
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings


async def check_schema(settings: Settings) -> None:
    """Connects outside the pool, which would hide the reason for a failure behind a timeout."""
    async with await connect(settings.database_url) as connection:
        await require_current_schema(connection)


async def check_setup(settings: Settings, *, for_worker: bool = True) -> None:
    if faults := await connection_faults(settings, for_worker=for_worker):
        raise Unavailable("\n".join(faults))
    await check_schema(settings)
