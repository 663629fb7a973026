"""How a command that calls operations gets its `Runtime`."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from rowcast.adapters.postgres.starting import check_schema
from rowcast.api.cli.database import with_settings
from rowcast.api.operations.base.context import open_runtime
from rowcast.core.settings import Settings


def with_runtime(function: Callable[..., Awaitable[None]]) -> Callable[..., None]:
    """Like `with_settings`, but checks that the schema is current, and passes a `Runtime` first."""

    @with_settings
    @wraps(function)
    async def run(settings: Settings, **arguments: Any) -> None:
        await check_schema(settings)
        async with open_runtime(settings) as runtime:
            await function(runtime, **arguments)

    return run
