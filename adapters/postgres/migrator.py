"""Installs and upgrades the schema, by running the same statement that `migrate --print` prints."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files

import psycopg
from psycopg.rows import TupleRow

from rowcast.adapters.postgres.connection_options import connection_options
from rowcast.adapters.postgres.database import knows_transaction_timeout
from rowcast.adapters.postgres.queries import load_queries
from rowcast.adapters.postgres.schema import Schema, shipped_schema
from rowcast.core.errors import Conflict, Unavailable

# The SQLSTATE with which the scripts in sql/install refuse to run.
REFUSED = "RC001"


class TableInUse(Conflict):
    """A lock was not granted in time."""


def migration_script(schema: Schema | None = None) -> str:
    schema = schema or shipped_schema()
    template = (files("rowcast.sql") / "install" / "migrate.sql").read_text("utf-8")
    return template.format(
        release=_quote(schema.release),
        queue_version=_quote(schema.queue_version),
        queue_checksum=_quote(schema.state.queue_checksum),
        code_checksum=_quote(schema.state.code_checksum),
        migration_names=_array(schema.migrations),
        migration_texts=_array(schema.migrations.values()),
        queue_text=_quote(schema.queue),
        code_texts=_array(schema.code),
    )


def _quote(text: str) -> str:
    # Dollar quoting keeps the printed SQL readable for whoever reviews it.
    return f"$rowcast_text${text}$rowcast_text$"


def _array(texts: Iterable[str]) -> str:
    return "array[\n" + ",\n".join(map(_quote, texts)) + "]"


def installed_in(url: str) -> str | None:
    """The database's name, if Rowcast is installed there."""
    with schema_transaction(url) as connection:
        installed = connection.execute(load_queries("schema")["is_installed"]).fetchone() == (True,)
        return connection.info.dbname if installed else None


def migrate(url: str, schema: Schema | None = None) -> None:
    """Brings the database up to `schema`, by default this release's. On any error nothing has changed."""
    with schema_transaction(url) as connection:
        connection.execute(migration_script(schema).encode())


@contextmanager
def schema_transaction(url: str) -> Iterator[psycopg.Connection[TupleRow]]:
    """A transaction for changing the schema, whose expected failures become errors for the user."""
    try:
        with psycopg.connect(url, **connection_options(url)) as connection:
            # After waiting for another migration, this one must see what that one did.
            connection.isolation_level = psycopg.IsolationLevel.READ_COMMITTED
            with connection.transaction():
                if knows_transaction_timeout(connection):
                    connection.execute(load_queries("sessions")["lift_transaction_timeout"])
                yield connection
    except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
        raise TableInUse(
            "Another transaction is holding a table that has to change, and waiting longer would hold up "
            "your application. Nothing was changed: try again."
        ) from None
    except psycopg.Error as error:
        if error.sqlstate == REFUSED:
            raise Unavailable(str(error.diag.message_primary)) from None
        raise
