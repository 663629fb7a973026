"""Removes Rowcast from a database."""

from rowcast.adapters.postgres.migrator import schema_transaction
from rowcast.adapters.postgres.queries import load_queries
from rowcast.core.errors import Conflict

QUERIES = load_queries("uninstall")


def installed_in(url: str) -> str | None:
    """The database's name, if Rowcast is installed there."""
    with schema_transaction(url) as connection:
        installed = connection.execute(load_queries("schema")["is_installed"]).fetchone() == (True,)
        return connection.info.dbname if installed else None


def uninstall(url: str) -> None:
    """All or nothing. Refuses while any of the user's own objects needs Rowcast."""
    with schema_transaction(url) as connection:
        connection.execute(QUERIES["prepare"])
        if dependents := connection.execute(QUERIES["dependents"]).fetchall():
            listing = "".join(f"\n  {name}" for (name,) in dependents)
            raise Conflict(
                f"Nothing was removed, because these use Rowcast. Drop or change them first:{listing}"
            )
        connection.execute(QUERIES["remove"])
