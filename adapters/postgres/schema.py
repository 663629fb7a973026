"""The schema that this release ships, and whether a database has it."""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from importlib.resources.abc import Traversable

import psycopg
from procrastinate.schema import SchemaManager

from rowcast.adapters.postgres.database import Connection, fetch_all, fetch_value
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Unavailable
from rowcast.core.version import VERSION

REPEATABLE_FOLDERS = ("functions", "views", "triggers")
NOT_INSTALLED = "Rowcast is not installed in this database. Run `rowcast migrate`."
EMPTIED = (
    "Rowcast's tables have lost their rows, as after a schema-only dump or a test cleaner. "
    "Run `rowcast migrate`."
)


@dataclass(frozen=True)
class SchemaState:
    """What a database records of its last migration."""

    release: str
    code_checksum: str
    queue_checksum: str
    migrations: list[str]


@dataclass(frozen=True)
class Schema:
    """`migrations` run once each. `code` is run again, in order, whenever any of it changes."""

    release: str
    migrations: dict[str, str]
    code: list[str]
    queue_version: str
    queue: str

    @property
    def state(self) -> SchemaState:
        return SchemaState(self.release, _checksum(*self.code), _checksum(self.queue), list(self.migrations))


def _checksum(*texts: str) -> str:
    return sha256("\0".join(texts).encode()).hexdigest()


def _sql_files(folder: Traversable) -> list[Traversable]:
    """By file name alone, so that moving a file to another subfolder changes neither order nor checksum."""
    found = []
    for entry in folder.iterdir():
        if entry.is_dir():
            found += _sql_files(entry)
        elif entry.name.endswith(".sql"):
            found.append(entry)
    return sorted(found, key=lambda file: file.name)


@cache
def shipped_schema() -> Schema:
    root = files("rowcast.sql")
    migrations = {
        file.name.removesuffix(".sql"): file.read_text("utf-8") for file in _sql_files(root / "migrations")
    }
    repeatable = [file for folder in REPEATABLE_FOLDERS for file in _sql_files(root / folder)]
    code = [file.read_text("utf-8") for file in (*repeatable, root / "privileges.sql")]
    return Schema(VERSION, migrations, code, version("procrastinate"), SchemaManager.get_schema())


async def is_installed(connection: Connection) -> bool:
    """Any role can ask this."""
    return bool(await fetch_value(connection, load_queries("schema")["is_installed"]))


async def schema_fault(connection: Connection) -> str | None:
    """Why this release can't run on the database, with the cure; None if it can."""
    if not await is_installed(connection):
        return NOT_INSTALLED
    try:
        states = await fetch_all(connection, SchemaState, load_queries("schema")["state"])
    except psycopg.errors.InsufficientPrivilege:
        return (
            f"Role {connection.info.user} may not use Rowcast's tables. "
            "Connect as the role that ran `rowcast migrate`, or as a member of it."
        )
    if not states:
        return EMPTIED
    found, shipped = states[0], shipped_schema().state
    unknown_tables = set(found.migrations) - set(shipped.migrations)
    if unknown_tables or _release_order(found.release) > _release_order(shipped.release):
        # A newer release with the same tables leaves older processes running, for a rolling upgrade.
        if not unknown_tables and found.queue_checksum == shipped.queue_checksum:
            return None
        return (
            f"The database was migrated by a newer Rowcast ({found.release}) "
            f"than this one ({shipped.release}). Upgrade Rowcast here."
        )
    if found != shipped:
        return "The database's schema is older than this Rowcast. Run `rowcast migrate`."
    return None if await fetch_value(connection, load_queries("schema")["has_required_rows"]) else EMPTIED


async def require_current_schema(connection: Connection) -> None:
    if fault := await schema_fault(connection):
        raise Unavailable(fault)


def _release_order(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]
