"""Whether this process can do its work."""

import asyncio
from typing import Literal

from rowcast.adapters.postgres.connection_checks import require_writable
from rowcast.adapters.postgres.schema import require_current_schema
from rowcast.api.operations.base.context import Runtime
from rowcast.api.operations.base.inputs import Output
from rowcast.core.errors import Unavailable

TIMEOUT_SECONDS = 3


class Health(Output):
    status: Literal["ok"] = "ok"


async def check_readiness(runtime: Runtime) -> Health:
    async def probe() -> None:
        async with runtime.connection() as connection:
            await require_writable(connection)
            await require_current_schema(connection)

    # The probe is a separate task that the timeout doesn't wait for. Cancelling a query waits for the server
    # to confirm, which a frozen server never does.
    probing = asyncio.create_task(probe())
    try:
        await asyncio.wait_for(asyncio.shield(probing), TIMEOUT_SECONDS)
    except TimeoutError:
        raise Unavailable("The database is not answering.") from None
    finally:
        probing.cancel()
    return Health()
