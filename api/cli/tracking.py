"""What `track` and `untrack` share."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from psycopg.errors import Diagnostic

from rowcast.adapters.postgres.database import connect
from rowcast.adapters.postgres.schema import NOT_INSTALLED, is_installed
from rowcast.api.cli.output import remark
from rowcast.api.operations.base.context import Context, local_operator, open_runtime
from rowcast.core.errors import Unavailable
from rowcast.core.settings import Settings


@asynccontextmanager
async def table_owner_context(settings: Settings) -> AsyncIterator[Context]:
    """A context on one connection, whose notices are printed.

    The schema's version is not checked, as a table's owner may not be allowed to read it.
    """
    async with await connect(settings.database_url) as connection, open_runtime(settings) as runtime:
        if not await is_installed(connection):
            raise Unavailable(NOT_INSTALLED)
        connection.add_notice_handler(_print_notice)
        yield (await local_operator(runtime)).bound_to(connection)


def _print_notice(notice: Diagnostic) -> None:
    remark(". ".join(filter(None, [notice.message_primary, notice.message_hint])), "yellow")
