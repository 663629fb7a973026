"""How a command gets its settings, and the options `--database-url` and `--local`.

    @click.command()
    @click.argument("table")
    @with_settings                  # directly above the function, which may be plain or async
    async def command(settings: Settings, table: str) -> None: ...

Most commands call an operation, and use `runtime.with_runtime` instead. Under `--local` the private Postgres
runs, migrated, for as long as the command does.
"""

import gc
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import click
from msgspec.structs import replace

from rowcast.adapters import event_loop
from rowcast.adapters.environment import read_settings
from rowcast.adapters.local_postgres.local import local_database
from rowcast.adapters.logs import configure_logging
from rowcast.adapters.open_files import raise_open_file_limit
from rowcast.adapters.postgres.migrator import migrate
from rowcast.adapters.postgres.urls import checked_url
from rowcast.api.cli.stopping import interrupt_on_signals
from rowcast.core.errors import InvalidInput
from rowcast.core.settings import Settings, unquoted

NO_DATABASE = """No database is named. Either:
  - set ROWCAST_DATABASE_URL, or pass --database-url, as in postgresql://user:password@host:5432/name
  - or pass --local, to run a private Postgres under .rowcast/"""


def database_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds only the two options, for a command that calls `open_settings` itself."""
    url = click.option("--database-url", metavar="URL", help="The database. Default: ROWCAST_DATABASE_URL.")
    local = click.option("--local", is_flag=True, help="Use a private Postgres under .rowcast/ instead.")
    return url(local(function))


@contextmanager
def open_settings(database_url: str | None, local: bool, *, migrate_local: bool = True) -> Iterator[Settings]:
    """Reads the settings and sets the process up. With `local`, Postgres runs until the block ends."""
    settings = read_settings()
    _set_up_process(settings)
    if local and database_url:
        raise click.UsageError("Pass --local or --database-url, not both.")
    if local:
        # By default SIGTERM ends the process at once, which would leave the private Postgres running.
        interrupt_on_signals()
        with local_database(version=settings.local_postgres_version) as url:
            if migrate_local:
                migrate(url)
            yield replace(settings, database_url=url, listen_url=None)
    elif database_url or settings.database_url:
        source = "--database-url" if database_url else "ROWCAST_DATABASE_URL"
        yield replace(
            settings,
            database_url=checked_url(unquoted(database_url or settings.database_url), source),
            listen_url=settings.listen_url and checked_url(settings.listen_url, "ROWCAST_LISTEN_URL"),
        )
    else:
        raise InvalidInput(NO_DATABASE)


def _set_up_process(settings: Settings) -> None:
    """Only a command may change these. `Embedded` and `Harness` run in a process that isn't theirs."""
    configure_logging(settings)
    raise_open_file_limit()
    # Batches are thousands of short-lived rows with no cycles, which the default would scan over and over.
    gc.set_threshold(max(gc.get_threshold()[0], 50_000))


def with_settings(function: Callable[..., Any]) -> Callable[..., None]:
    @database_options
    @wraps(function)
    def run(database_url: str | None, local: bool, **arguments: Any) -> None:
        with open_settings(database_url, local) as settings:
            if inspect.iscoroutinefunction(function):
                event_loop.run(function(settings, **arguments))
            else:
                function(settings, **arguments)

    return run
