"""What `serve`, `worker` and `drain` make sure of before they begin."""

from rowcast.adapters.postgres.connection_checks import connection_faults
from rowcast.api.cli.database import check_schema
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings


async def check_setup(settings: Settings, *, for_worker: bool = True) -> None:
    if faults := await connection_faults(settings, for_worker=for_worker):
        raise Unavailable("\n".join(faults))
    await check_schema(settings)
